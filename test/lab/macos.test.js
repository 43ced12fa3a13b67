// Seatbelt cannot run here, so these read the profile that sandbox-runtime's own generator makes for it.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { SandboxRuntime } from '#src/lab/sandbox/runtime/runtime.js';
import { isWithin } from '#src/lab/sandbox/toolchains.js';
import { holds } from '../support/property.js';
import { tempDir } from '../support/repo.js';
import { jobOf } from './support.js';

function parse(profile) {
  const open = [[]];
  for (const [token] of profile.replace(/^;.*/gm, '').matchAll(/#?"(?:[^"\\]|\\.)*"|[()]|[^\s()]+/g)) {
    if (token === '(') open.push([]);
    else if (token === ')') open.at(-2).push(open.pop());
    else open.at(-1).push(token.startsWith('"') ? JSON.parse(token) : token);
  }
  if (open.length !== 1) throw new Error('The brackets of the profile do not match.');
  return open[0];
}

function matches([filter, ...args], subject) {
  if (filter === 'require-all') return args.every((one) => matches(one, subject));
  if (filter === 'require-not') return !matches(args[0], subject);
  if (filter === 'remote')
    return args[0] === 'ip' ? [subject, subject.replace(/\d+$/, '*')].includes(args[1]) : matches(args[1], subject);
  if (filter === 'regex') return new RegExp(args[0]).test(subject);
  return filter === 'subpath' ? isWithin(args[0], subject) : args[0] === subject;
}

/** Seatbelt as the library describes it: the last match decides, and an operation's own rules beat a wildcard's. */
async function seatbeltOf(confining) {
  const confined = await confining;
  await confined.close();
  const rules = parse(confined.command[confined.command.indexOf('/usr/bin/sandbox-exec') + 2]);
  function allows(operation, subject) {
    const last = (names) =>
      rules.findLast(([, ...parts]) => {
        const filters = parts.filter((part) => Array.isArray(part) && part[0] !== 'with');
        const applies = parts.some((part) => typeof part === 'string' && names(part));
        return applies && (filters.length === 0 || filters.some((filter) => matches(filter, subject)));
      });
    const rule =
      last((name) => name === operation) ??
      last((name) => name.endsWith('*') && operation.startsWith(name.slice(0, -1)));
    return rule?.[0] === 'allow';
  }
  function accessTo(path) {
    const may = ['read-data', 'write-data', 'write-create', 'write-unlink'].map((one) => +allows(`file-${one}`, path));
    return { 1111: 'writable', 1000: 'readOnly', '0000': 'hidden' }[may.join('')] ?? may.join('');
  }
  return { ...confined, allows, accessTo };
}

const mac = (hidden = []) => new SandboxRuntime(hidden, 'darwin');
const confine = (walls, env = {}) =>
  seatbeltOf(
    mac().confine(
      { command: ['agent'], cwd: '/', env },
      { keepsMachine: false, writable: [], readOnly: [], hidden: [], ...walls },
    ),
  );

t.test('the deepest path decides, also where it looks like a pattern', async (t) => {
  const access = fc.constantFrom('writable', 'readOnly', 'hidden');
  const levels = fc.array(fc.tuple(access, fc.constantFrom('a', 'b', 'c', 'd [x]', 'e*"')), {
    minLength: 4,
    maxLength: 5,
  });
  async function decides(chain, keepsMachine) {
    const walls = { keepsMachine, writable: [], readOnly: [], hidden: [] };
    let folder = tempDir();
    const expected = [[folder, keepsMachine ? 'writable' : 'readOnly']];
    for (const [access, name] of chain) {
      folder = join(folder, name);
      mkdirSync(folder);
      walls[access].push(folder);
      expected.push([folder, access]);
    }
    const { accessTo, allows } = await confine(walls);
    return expected.every(
      ([path, access]) => accessTo(join(path, 'file')) === access && !allows('file-write-unlink', path),
    );
  }
  await holds(t, [levels, fc.boolean()], decides, 30, { endOnFailure: true });
});

t.test('a job', async (t) => {
  const [data, mount] = [tempDir(), tempDir({ 'repo/a': '' })];
  const [job, other, setup] = ['1', '2', '3'].map((name) => jobOf('npm test', { jobDir: join(data, name) }));
  const more = { mounts: [mount], setupDir: setup.jobDir, env: { TOKEN: 'hunter2' } };
  const { accessTo, allows, command, env } = await seatbeltOf(
    mac([data, join(mount, 'repo')]).confineJob({ ...job, ...more }),
  );
  for (const [access, paths] of Object.entries({
    writable: [`${job.jobDir}/checkout/.git/config`, `${job.jobDir}/home/.gitconfig`, `${env.TMPDIR}/a`, '/dev/null'],
    readOnly: [process.execPath, `${mount}/a`, `${setup.jobDir}/checkout/a`],
    hidden: [
      `${other.jobDir}/checkout/a`,
      `${job.jobDir}/record.json`,
      `${mount}/repo/a`,
      `${homedir()}/.ssh/key`,
      '/tmp/claude/a',
      `${dirname(env.TMPDIR)}/started`,
    ],
  }))
    for (const path of paths) t.equal(accessTo(path), access, path);
  t.notOk(allows('file-write-unlink', `${job.jobDir}/home`), 'its home cannot be swapped for a link');
  const reaches = ['localhost:80', 'registry.test:443', `${env.TMPDIR}/s`, '/var/run/docker.sock'];
  t.same(
    reaches.map((one) => allows('network-outbound', one)),
    [true, false, true, false],
  );
  t.notOk(allows('mach-lookup', 'com.apple.trustd.agent'));
  t.ok(env.TMPDIR.length < 45 && env.TOKEN === 'hunter2');
  t.notMatch(command.join(), /hunter2|TMPDIR/);
});

t.test('a setup reaches its proxy and the named ports alone', async (t) => {
  const { allows, env } = await confine({ setup: { setup_network: ['localhost:4873'] } });
  const reaches = [
    `localhost:${new URL(env.HTTPS_PROXY).port}`,
    'localhost:4873',
    'localhost:8787',
    'registry.test:443',
  ];
  t.same(
    reaches.map((one) => allows('network-outbound', one)),
    [true, true, false, false],
  );
  t.ok(allows('mach-lookup', 'com.apple.trustd.agent'));
});

t.test("an agent has the network and its workspace's git files, and no hidden socket", async (t) => {
  const [workspace, hidden] = [process.cwd(), tempDir()];
  const { allows, accessTo } = await confine({ writable: [workspace], hidden: [hidden] });
  for (const path of ['.git/config', '.git/hooks/a', '.vscode/a', '.mcp.json'])
    t.equal(accessTo(join(workspace, path)), 'writable', path);
  t.same(
    ['model.test:443', `${hidden}/s`].map((one) => allows('network-outbound', one)),
    [true, false],
  );
  t.ok(allows('network-bind', 'localhost:3000') && allows('mach-lookup', 'com.apple.trustd.agent'));
});
