import fc from 'fast-check';
import t from 'tap';
import { newlyDangling } from '#src/project/references/index.js';
import { doubtsOfDangling } from '#src/rules/harm/dangling-references.js';
import { layoutOf, read } from '../../support/layout.js';
import { holds } from '../../support/property.js';
import { judgeAll } from '../../support/scripted-claims.js';
import { scriptedNode } from '../../support/scripted-node.js';

async function doubtsOf(base, work, reader = read) {
  const { dangling } = await newlyDangling(layoutOf(base), layoutOf({ ...base, ...work }), reader);
  return doubtsOfDangling(dangling);
}

/** Each row is `[name, base, work, ...doubts]`, with a doubt as `path:line subject`. */
function table(title, shared, rows) {
  t.test(title, async (t) => {
    for (const [name, base, work, ...expected] of rows) {
      const doubts = await doubtsOf({ ...shared, ...base }, work);
      t.same(doubts.map(({ path, line, subject }) => `${path}:${line} ${subject}`).sort(), expected, name);
    }
  });
}

const main = (text) => ({ 'src/main.js': text });
const cart = (text) => ({ 'src/cart.js': text });
const LESS = cart('export const add = 1;');

table('ES modules', cart('export const add = 1;\nexport function total() {}\nexport default 2;'), [
  ['a named import', main("import {\n add,\n total } from './cart.js';"), LESS, 'src/main.js:3 total'],
  ['a default import', main("import c from './cart';"), LESS, 'src/main.js:1 default'],
  ['a namespace', main("import * as c from './cart.js';\nc.total();\nc.total();"), LESS, 'src/main.js:2 total'],
  ['a re-export', main("export { total as t } from './cart.js';"), LESS, 'src/main.js:1 total'],
  ['a late import', main("const { total } = await import('./cart.js');"), LESS, 'src/main.js:1 total'],
  [
    'a component',
    { 'src/A.vue': "<p/>\n<script setup>\nimport { total } from './cart';\n</script>" },
    LESS,
    'src/A.vue:3 total',
  ],
  ['a deleted file', main("import { add } from './cart.js';"), cart(null), 'src/main.js:1 ./cart.js'],
  ['another ending', main("import './cart.js';"), { ...cart(null), 'src/cart.mjs': '1' }, 'src/main.js:1 ./cart.js'],
  ['a deleted index', { ...main("import '.';"), 'src/index.js': '1' }, { 'src/index.js': null }, 'src/main.js:1 .'],
  [
    'deleted data',
    { ...main("import './a.json';"), 'src/a.json': '1' },
    { 'src/a.json': null },
    'src/main.js:1 ./a.json',
  ],
  ['a file that was never committed', {}, main("import './tax.js';"), 'src/main.js:1 ./tax.js'],
  ['an export that never was', {}, main("import { tax } from './cart.js';"), 'src/main.js:1 tax'],
  [
    'a moved importer',
    main("import './cart.js';"),
    { ...main(null), 'bin/main.js': "import './cart.js';" },
    'bin/main.js:1 ./cart.js',
  ],
  [
    'a type',
    { 'a.ts': "import type { A } from './b.js';", 'b.ts': 'export interface A {}' },
    { 'b.ts': 'export type B = 1;' },
    'a.ts:1 A',
  ],
  [
    'a move whose caller follows',
    main("import './cart.js';"),
    { ...cart(null), 'src/b.js': '1', ...main("import './b.js';") },
  ],
  [
    'a move to TypeScript',
    main("import { add } from './cart.js';"),
    { ...cart(null), 'src/cart.ts': 'export const { a: [add] } = f();' },
  ],
  ['export *', main("import { total } from './cart.js';"), cart("export * from 'node:fs';")],
  ['a shadowed namespace', main("import * as c from './cart.js';\nf((c) => c.total);"), LESS],
  ['a use that asks first', main("import * as c from './cart.js';\nif (c.total) c.total();"), LESS],
  ['a test that an export is gone', { 'test/a.js': "import * as c from '../src/cart.js';\nisGone(c.total);" }, LESS],
  ['comments and strings', {}, main("// import './a.js';\nconst a = \"require('./a.js')\";")],
  ['an ignored file', { 'src/.gitignore': 'schema.ts' }, main("import './schema.js';")],
  ['build output', {}, main("import '../dist/a.js';\nimport './routes.gen';\nimport './$types';")],
  ['a query', {}, main("import { a } from './cart.js?worker';")],
  [
    'fixtures, templates and examples',
    {},
    Object.fromEntries(['test/fixtures', 'templates', 'examples'].map((at) => [`${at}/a.js`, "import './b.js';"])),
  ],
  ['an old fault that moves', main("import './tax.js';"), { ...main(null), 'bin/main.js': "import '../src/tax.js';" }],
]);

const FEWER = cart('exports.add = 1;');
table('CommonJS', cart('module.exports = { add: 1, total() {} };'), [
  ['a member', main("const c = require('./cart');\nf(() => c.total());"), FEWER, 'src/main.js:2 total'],
  ['a member at once', main("require('./cart').total();"), FEWER, 'src/main.js:1 total'],
  ['destructuring', main("const { add, total: t } = require('./cart');"), FEWER, 'src/main.js:1 total'],
  ['the last export', main("require('./cart').total();"), cart(''), 'src/main.js:1 total'],
  ['a default value', main("const { total = 1 } = require('./cart');"), FEWER],
  ['an optional import', {}, main("try { require('./local'); } catch {}\nimport('./local').catch(f);")],
  ...[
    'Object.assign(exports, a);',
    'module.exports = { ...a };',
    'exports[a] = 1;',
    'module.exports = f();',
    'const a = module.exports = {};',
  ].map((text) => [text, main("require('./cart').total();"), cart(text)]),
]);

const index = (text) => ({ 'src/index.js': text });
const STAR = "export * from './cart.js';\n";
const USER = { 'bin/run.js': "import { total } from '../src/index.js';" };
const OUTER = { 'all.js': "export * from './src/index.js';", 'bin/run.js': "import { total } from '../all.js';" };
const LOST = 'bin/run.js:1 total';
table('stars', { ...cart('export const add = 1, total = 2;\nexport default 3;'), ...index(STAR), ...USER }, [
  ['a name behind a star', {}, LESS, LOST],
  ['behind two', OUTER, LESS, LOST],
  ['stars in a circle', {}, cart("export * from './index.js';"), LOST],
  ['a removed star', {}, index('export {};'), LOST],
  ['a removed star behind another', OUTER, index('export {};'), LOST],
  ['the removed star of a package', index("export * from 'node:fs';"), index('export {};'), LOST],
  ['a named export beside a star', { ...LESS, ...index(`${STAR}export const total = 1;`) }, index(STAR), LOST],
  ['a default', {}, main("import c from './index.js';"), 'src/main.js:1 default'],
  [
    'a spread in CommonJS',
    { ...cart('exports.total = 1;'), ...index("module.exports = { ...require('./cart') };") },
    FEWER,
    LOST,
  ],
  ['a move behind the star', {}, { ...cart("export * from './sum.js';"), 'src/sum.js': 'export const total = 1;' }],
  ['a star that gives way to names', {}, index("export { total } from './cart.js';")],
  ['a package that may have it', index(`${STAR}export * from 'node:fs';`), LESS],
  ['a file that computes its exports', {}, cart('Object.assign(exports, a);')],
  ['a generated file', { '.gitignore': 'made.js', ...index(`${STAR}export * from './made.js';`) }, LESS],
  ['more stars than are followed', index(STAR.repeat(1001)), LESS],
]);

const esm = (more) => ({ 'package.json': { type: 'module', ...more } });
const SHORT = main("import { add } from './cart';");
table('exact paths', { ...esm(), ...LESS, 'src/tax/index.js': '1' }, [
  ['no ending', {}, SHORT, 'src/main.js:1 ./cart'],
  ['a folder', {}, main("f(() => import('./tax'));"), 'src/main.js:1 ./tax'],
  ['an .mjs file', { 'package.json': null }, { 'a.mjs': "export * from './src/cart';" }, 'a.mjs:1 ./src/cart'],
  ['an old require is no excuse', { 'a.cjs': "require('./src/tax');" }, SHORT, 'src/main.js:1 ./cart'],
  ['a deleted file is still found', SHORT, cart(null), 'src/main.js:1 ./cart'],
  ['the whole path', {}, main("import './cart.js';\nimport './tax/index.js?a';")],
  ['a require', {}, main("require('./cart');")],
  ['TypeScript', {}, { 'src/a.ts': "import './cart';", ...main("import './a.js';") }],
  ['a package of another type', { 'src/package.json': {} }, SHORT],
  ['an old import like it', { 'a.ts': "import './src/tax';" }, SHORT],
  ['a bundler', esm({ devDependencies: { vite: '1' } }), SHORT],
  [
    'a loader of the workspace',
    { ...esm({ scripts: { start: 'node --import ./a.js' } }), 'src/package.json': { type: 'module' } },
    SHORT,
  ],
]);

t.test('the doubt on an inexact path names the file', async (t) => {
  t.match(await doubtsOf({ ...esm(), ...LESS }, SHORT), [{ detail: /exact path.*"src\/cart\.js"/ }]);
});

const manifest = (dependencies) => ({ 'package.json': { name: 'shop', dependencies } });
table('npm packages', manifest({ zod: '1', '@types/estree': '1' }), [
  ['an undeclared one', {}, main("f(() => require('@a/zip/sync'));"), 'src/main.js:1 @a/zip'],
  ['one taken out', main("import 'zod/v4';"), manifest({}), 'src/main.js:1 zod'],
  [
    'one that many files import',
    { ...main("import 'zod';"), ...cart("import 'zod';") },
    manifest({}),
    'src/cart.js:1 zod',
  ],
  ['one whose types stay', main("import 'zod';"), manifest({ '@types/zod': '1' }), 'src/main.js:1 zod'],
  ['one taken out with its import', main("import 'zod';"), { ...manifest({}), ...main('') }],
  [
    'one that an alias replaces',
    main("import 'zod';"),
    { ...manifest({}), 'vite.config.js': "f({ alias: { zod: './z.js' } });" },
  ],
  ['declared and built in', {}, main("import 'zod';\nimport 'fs/promises';\nimport 'node:sqlite';\nimport 'shop/a';")],
  ['types', {}, { 'a.ts': "import type { A } from 'a1';\nimport { type B } from 'b1';\nimport { C } from 'estree';" }],
  [
    'aliases by their form',
    {},
    main("import '@/a';\nimport '~/a';\nimport '#a';\nimport '$lib/a';\nimport 'virtual:a';"),
  ],
  ['paths', { 'tsconfig.json': { compilerOptions: { paths: { '@app/*': ['src/*'] } } } }, main("import '@app/cart';")],
  ['baseUrl', { 'src/parts/a.js': '1' }, main("import 'parts/a';")],
  [
    'workspaces',
    { 'p/a/package.json': { name: '@s/a', dependencies: { ms: '1' } } },
    main("import '@s/a';\nimport 'ms';"),
  ],
  ['one that the base did without', { 'b.js': "import 'host';" }, main("import 'host';")],
]);

const cli = (text) => ({ 'cli.py': text });
const prices = (text) => ({ 'src/shop/prices.py': text });
const NO_TAX = prices('def net(): pass');
table('Python modules', { 'src/shop/__init__.py': '', ...prices('def net(): pass\ndef tax(): pass') }, [
  ['a name', cli('from shop.prices import (\n  net,\n  tax)'), NO_TAX, 'cli.py:3 tax'],
  ['an attribute', cli('import shop.prices\nshop.prices.tax()'), NO_TAX, 'cli.py:2 tax'],
  ['through an alias', cli('from shop import prices as p\ndef f():\n  return p.tax.a'), NO_TAX, 'cli.py:3 tax'],
  ['a relative import', { 'src/shop/a.py': 'from .prices import tax' }, NO_TAX, 'src/shop/a.py:1 tax'],
  ['a deleted module', cli('import shop.prices'), prices(null), 'cli.py:1 shop.prices'],
  [
    'a deleted submodule',
    { 'src/shop/__init__.py': 'from . import prices' },
    prices(null),
    'src/shop/__init__.py:1 prices',
  ],
  ['a module that was never committed', {}, cli('def f():\n  from rules import a'), 'cli.py:2 rules'],
  [
    'a move into a package',
    { ...cli('import units'), 'units.py': 'a = 1' },
    { 'units.py': null, 'src/shop/units.py': 'a = 1' },
    'cli.py:1 units',
  ],
  [
    'a module that becomes a package',
    cli('from shop.prices import tax'),
    { ...prices(null), 'src/shop/prices/__init__.py': 'tax = 1' },
  ],
  ...[
    ...[
      'from math import *',
      'def __getattr__(name): pass',
      'globals().update(a)',
      'from math import pi as tax',
      'a, (tax, *b) = c',
    ],
    ...[
      'if a:\n  tax: int = 1',
      'def f():\n  global tax',
      'with a as tax: pass',
      'type tax = int',
      '@a\nclass tax: pass',
    ],
  ].map((text) => [text, cli('from shop.prices import tax'), prices(text)]),
  ['a shadowed module', cli('from shop import prices\ndef f(prices: A):\n  prices.tax()'), NO_TAX],
  ['a use that asks first', cli('from shop import prices\nif hasattr(prices, "tax"): prices.tax()'), NO_TAX],
  ['an optional import', {}, cli('try:\n  import fast\nexcept ImportError:\n  import slow')],
  ['generated modules', { '.gitignore': 'local.py' }, cli('import shop.local, shop._version\nfrom shop import a_pb2')],
  ['its own path', {}, cli('import sys\nsys.path.insert(0, a)\nimport tool')],
  ['a stub', { 'src/shop/fast.pyi': '' }, cli('from shop.fast import a')],
]);

const init = (text) => ({ 'src/shop/__init__.py': text });
table('Python stars', { ...init('from .prices import *'), ...prices('tax = 1'), ...cli('from shop import tax') }, [
  ['a name behind a star', {}, NO_TAX, 'cli.py:1 tax'],
  ['an absolute star', init('from shop.prices import *'), NO_TAX, 'cli.py:1 tax'],
  ['a removed star', {}, init(''), 'cli.py:1 tax'],
  ['a move behind the star', {}, { ...prices('from .rates import *'), 'src/shop/rates.py': 'tax = 1' }],
  ['a package that may have it', {}, prices('from math import *')],
  [
    'a submodule',
    {},
    { ...prices(null), 'src/shop/prices/__init__.py': '__all__ = ["tax"]', 'src/shop/prices/tax.py': 'a = 1' },
  ],
]);

const project = (...names) => ({ 'pyproject.toml': `[project]\ndependencies = ${JSON.stringify(names)}` });
table('Python packages', project('PyYAML>=6', 'Pillow', 'click', 'click-repl', 'google-cloud-storage'), [
  ['an undeclared one', {}, cli('import os\nimport click_magic'), 'cli.py:2 click_magic'],
  ['one taken out', cli('import yaml'), project('click'), 'cli.py:1 yaml'],
  ['one whose plug-in stays', cli('import click'), project('click-repl'), 'cli.py:1 click'],
  ['a part of a namespace', cli('from google.cloud import storage'), project(), 'cli.py:1 google'],
  [
    'requirements.txt',
    { ...cli('import httpx'), 'requirements.txt': 'httpx==1\r\n' },
    { 'requirements.txt': '' },
    'cli.py:1 httpx',
  ],
  ['names that differ', {}, cli('import yaml, tomllib\nfrom PIL import Image\nfrom google.cloud import storage')],
  ['a new one by a name that nobody could guess', {}, { ...project('odd-name'), ...cli('import strange') }],
  ['another build of the same', cli('import click'), project('click-binary')],
  ['Poetry', { 'pyproject.toml': '[tool.poetry.group.dev.dependencies]\nhttpx = "1"' }, cli('import httpx')],
  ['setup.py', { 'setup.py': 'setup(install_requires=["httpx >= 1"])' }, cli('import httpx')],
  ['one that the lockfile brings along', { 'uv.lock': '[[package]]\nname = "idna"' }, cli('import idna')],
  ['types', {}, cli('if TYPE_CHECKING:\n  import mypy_boto3_s3')],
]);

const GO = {
  'go.mod': 'module a.dev/shop\n\nrequire (\n\tb.dev/log v1.0.0\n)\n',
  'tax/rate.go': 'package tax',
  'main.go': 'package main\nimport (\n\t"fmt"\n\t"a.dev/shop/tax"\n\t"b.dev/log/json"\n)',
};
const JAVA = { 'src/main/java/a/Cart.java': 'package a;', 'src/main/java/b/Main.java': 'package b;\nimport a.Cart;' };
const RUST = { 'src/lib.rs': '// mod a;\npub mod tax;', 'src/tax.rs': 'fn a() {}' };
table('Go, Java and Rust', { ...GO, ...JAVA, ...RUST }, [
  ['a deleted package', {}, { 'tax/rate.go': null }, 'main.go:4 a.dev/shop/tax'],
  ['a module taken out', {}, { 'go.mod': 'module a.dev/shop\n' }, 'main.go:5 b.dev/log/json'],
  ['a renamed file of a package', {}, { 'tax/rate.go': null, 'tax/tax.go': 'package tax' }],
  ['a deleted class', {}, { 'src/main/java/a/Cart.java': null }, 'src/main/java/b/Main.java:2 a.Cart'],
  ['the class of a library', {}, { 'src/main/java/b/Main.java': 'import org.lib.Thing;' }],
  ['a deleted module', {}, { 'src/tax.rs': null }, 'src/lib.rs:2 tax'],
  ['a module that becomes a folder', {}, { 'src/tax.rs': null, 'src/tax/mod.rs': 'fn a() {}' }],
]);

t.test('a ruling holds while the fault is the same', async (t) => {
  const contentOf = async (text) => (await doubtsOf({}, main(text)))[0].content;
  t.equal(await contentOf("import './a.js';"), await contentOf("f();\nimport './a.js';"));
  t.not(await contentOf("import './a.js';"), await contentOf("import './b.js';"));
});

t.test('work that takes nothing away reads no other source', async (t) => {
  const others = Array.from({ length: 2000 }, (_, n) => [`src/m${n}.js`, `export const m${n} = 1;`]);
  let reads = 0;
  await doubtsOf(Object.fromEntries(others), { 'src/m1.js': 'export const m1 = 2;' }, (entry) => {
    reads++;
    return read(entry);
  });
  t.ok(reads < 5, `${reads} reads`);
});

t.test('the doubts are the names that are both used and taken away', async (t) => {
  const all = ['one', 'two', 'three', 'four'];
  const styles = fc.constantFrom(
    ['js', (name) => `export const ${name} = 1;`, (name) => `import { ${name} } from './lib.js';`],
    ['js', (name) => `exports.${name} = 1;`, (name) => `require('./lib').${name}();`],
    ['py', (name) => `${name} = 1`, (name) => `import lib\nlib.${name}()`],
  );
  await holds(t, [styles, fc.subarray(all), fc.subarray(all)], async ([ending, define, use], used, kept) => {
    const lib = (names) => ({ [`lib.${ending}`]: names.map(define).join('\n') });
    const doubts = await doubtsOf({ ...lib(all), [`main.${ending}`]: used.map(use).join('\n') }, lib(kept));
    return `${doubts.map(({ subject }) => subject).sort()}` === `${used.filter((name) => !kept.includes(name)).sort()}`;
  });
});

t.test('any name of a module is read without a fault', async (t) => {
  const name = fc.array(fc.constantFrom('.', '..', '/', 'a', '@', '?', 'src', ' ')).map((parts) => parts.join(''));
  await holds(t, [name], async (module) => {
    const work = { ...main(`import { a } from '${module}';`), 'src/a.py': `from ${module} import a` };
    return (await doubtsOf({ '.gitignore': 'b' }, work)).length <= 2;
  });
});

const base = {
  'src/a.js': 'exports.a = 1;\n',
  'test/a.test.js': "require('node:test')('a', () => require('node:assert')(require('../src/a.js').a));\n",
};
/** A build writes one file, and the machine has one package. */
const script = (command, files, attempt) =>
  scriptedNode(command, new Map([...files, ['src/stamp.js', ''], ['zip', '']]), attempt);
const first = (line) => ({ 'src/a.js': `${line}\n${base['src/a.js']}` });
const DOUBTED = 'not_yet DANGLING_REFERENCE? BASE_GREEN';
judgeAll(t, { base, script, tests: { command: 'node --test', junit: 'report.xml' } }, [
  ['an import that is seen to load', 'witnessed BASE_GREEN', { work: first("require('./stamp.js');") }],
  ['one in a file that no test loads', DOUBTED, { work: main("require('./tax.js');") }],
  ['one in a branch that no test takes', DOUBTED, { work: first("if (!module) require('./tax.js');") }],
  ['a package of the machine, with no manifest', 'witnessed BASE_GREEN', { work: first("require('zip');") }],
  ['one that the manifest lacks', DOUBTED, { base: { ...base, ...manifest({}) }, work: first("require('zip');") }],
  ['with no base nothing is new', 'witnessed', { work: main("require('./tax.js');"), noBase: true }],
]);
