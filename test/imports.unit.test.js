import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import t from 'tap';

/** From the top down. A part may import only from the rows below its own. */
const LAYERS = [
  ['index'],
  ['cli'],
  ['loop'],
  ['app', 'client', 'agents'],
  ['assemble'],
  ['config', 'routes'],
  ['http'],
  ['service'],
  ['witnesses', 'queue', 'notify'],
  ['rules', 'store'],
  ['lab', 'changes', 'goals', 'lists', 'bench'],
  ['reviews'],
  ['repos', 'gate', 'lanes'],
  ['project', 'outbound'],
  ['git', 'validation'],
  ['support'],
  ['schemas'],
];
const PURE = /^src\/(gate|lanes|goals|lists|reviews|bench|rules|project\/(roles|trees|commands))\//;
const INPUT_OR_OUTPUT = /^(node:(fs|child_process|net|https?|worker_threads)|undici|pg|better-sqlite3)\b/;

const partOf = (path) => /^(?:src\/)?([\w-]+)/.exec(path)[1];
const layerOf = (path) => LAYERS.findIndex((parts) => parts.includes(partOf(path)));

const files = ['src', 'routes', 'schemas'].flatMap((top) =>
  readdirSync(top, { recursive: true }).flatMap((path) => (path.endsWith('.ts') ? `${top}/${path}` : [])),
);
const imports = files.flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(/(?:\} from |^(?:import|export) [^'\n]*from |import\()'([^']+)'/gm)].map(
    ([, name]) => ({ file, name, target: name.startsWith('.') ? posix.join(file, '..', name) : undefined }),
  ),
);
const inward = imports.filter(({ target }) => target);
const show = ({ file, name }) => `${file} imports ${name}`;

t.test('every file is in a layer', async (t) => {
  t.same(
    files.filter((file) => layerOf(file) < 0),
    [],
  );
  t.ok(inward.length > files.length, 'the imports were found');
});

t.test('imports point down', async (t) => {
  const upwards = inward.filter(
    ({ file, target }) => partOf(file) !== partOf(target) && layerOf(target) <= layerOf(file),
  );
  t.same(upwards.map(show), []);
});

t.test('no witness reaches into another', async (t) => {
  const witnessOf = (path) => /^src\/witnesses\/([\w-]+)\//.exec(path)?.[1];
  const across = inward.filter(
    ({ file, target }) => witnessOf(file) && witnessOf(target) && witnessOf(file) !== witnessOf(target),
  );
  t.same(across.map(show), []);
});

t.test('rules do no input or output', async (t) => {
  t.same(imports.filter(({ file, name }) => PURE.test(file) && INPUT_OR_OUTPUT.test(name)).map(show), []);
});
