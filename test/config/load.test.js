// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the configuration has placeholders of this form
import { homedir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { loadConfig } from '#src/config/load.js';
import { TestRepo, tempDir } from '../support/repo.js';

Object.assign(process.env, { TEST_PORT: '9000', TEST_DIGITS: '12345678901234567890', TEST_SLY: 'x\nstore: memory\n' });
const load = (text) => loadConfig({ cwd: tempDir({ 'loopgate.yaml': text }) });

t.test('with no file, the checkout is served from its root', async (t) => {
  const { dir } = new TestRepo({ 'src/a.js': '' });
  t.match(await loadConfig({ cwd: join(dir, 'src') }), {
    listen: { host: '127.0.0.1', port: 8787 },
    store: new RegExp(`^sqlite:${process.env.XDG_STATE_HOME}/loopgate/dir-[^/]+/state.db$`),
    sandbox: 'bubblewrap',
    repos: { default: { path: dir } },
  });
});

t.test('paths are relative to the file', async (t) => {
  const text =
    'store: sqlite:s.db\nrepos:\n  a: { path: ../a, tests: { command: x, junit: r.xml, holdout: h, mounts: [~/m] } }\n  b: { url: ../b.git }\n  c: { url: "git@example.com:c" }';
  const dir = tempDir({ 'etc/gate.yaml': text });
  const { store, data_dir, repos } = await loadConfig({ cwd: dir, file: 'etc/gate.yaml' });
  t.same(
    [store, data_dir, repos.a.path, repos.a.tests.holdout, repos.a.tests.mounts, repos.b.url, repos.c.url],
    [
      `sqlite:${dir}/etc/s.db`,
      `${dir}/etc/.loopgate`,
      `${dir}/a`,
      `${dir}/etc/h`,
      [`${homedir()}/m`],
      `${dir}/b.git`,
      'git@example.com:c',
    ],
  );
  await t.rejects(loadConfig({ cwd: dir, file: 'etc/gate.yaml', repo: '.' }), /several repos/);
  await t.rejects(loadConfig({ cwd: dir, file: 'nope.yaml' }), /nope.yaml: there is no such file/);
});

t.test('a file as people save it', async (t) => {
  for (const text of [
    '\uFEFFlisten:\r\n  port: 1\r\ntokens:\r\n',
    '---\n# mine\nlisten: { port: 1 }\n',
    '{\n\t"listen": {"port": 1}\n}',
  ]) {
    t.equal((await load(text)).listen.port, 1);
  }
  t.equal((await load('# nothing yet\n')).listen.port, 8787);
});

t.test('variables fill values, and cannot add keys', async (t) => {
  const config = await load(
    'listen:\n  port: ${TEST_PORT}\ntokens: [{ name: a, role: agent, secret: "${TEST_DIGITS}" }]\nwitnesses:\n  w: { type: command, command: "echo $${X} ${TEST_SLY}" }',
  );
  t.strictSame(
    [config.listen.port, config.tokens, config.witnesses.w.command, config.secretVariables],
    [
      9000,
      [{ name: 'a', role: 'agent', secret: process.env.TEST_DIGITS, lanes: [], repos: ['default'] }],
      'echo ${X} x\nstore: memory',
      ['TEST_PORT', 'TEST_DIGITS', 'TEST_SLY'],
    ],
  );
});

t.test('a mistake is named by its path, and no secret is repeated', async (t) => {
  const token = (fields) => `{ name: a, secret: hunter2-hunter2-hunter2, ${fields} }`;
  for (const [text, message] of [
    ['dataDir: x', /dataDir is not a known key. Did you mean data_dir/],
    ['listen: { port: "80" }', /listen.port must be an integer/],
    ['store: mysql://me:hunter2@db', /store must be memory, sqlite:PATH or/],
    ['repos: { a: {} }', /repos.a needs either a path or a url/],
    ['repos: { "a b": { path: . } }', /repos.a b: the name must be an id/],
    ['repos: { a: { path: ., tests: { command: x } } }', /repos.a.tests.junit is required/],
    ['witnesses: { w: { type: htp } }', /witnesses.w.type must be one of command, http/],
    ['witnesses: { w: { type: http, url: hunter2 } }', /witnesses.w.url must be an http or https URL/],
    ['notify: [{ type: slack, URL: x }]', /notify\[0\].URL is not a known key. Did you mean url/],
    ['tokens: [{ name: a, role: reader, secret:hunter2/x }]', /tokens\[0\].secret runs into its value/],
    ['tokens: [{ name: a, role: reader, secret: hunter2 }]', /tokens\[0\].secret must be a secret of at least 16/],
    [`tokens: [${token('role: reader')}, ${token('role: operator')}]`, /tokens\[1\].name is the same/],
    [`tokens: [${token('role: reader, lanes: [a]')}]`, /limit only an agent/],
    [`tokens: [${token('role: agent, repos: [app]')}]`, /names app, which is not under repos/],
    ['store: "${TEST_UNSET}"', /store uses the environment variable TEST_UNSET, which is not set/],
    ['listen: { port: ${TEST_PORT} }', /line 1, .*needs quotes/],
    ['store: memory\nsecret: hunter2: x', /line 2, column \d+ is not valid YAML/],
    ['store: memory\nstore: memory', /line 2, .*unique/],
    [Buffer.from('\uFEFFstore: memory', 'utf16le'), /not UTF-8/],
  ]) {
    const error = await load(text).catch((thrown) => thrown);
    t.match(error.message, message);
    t.notMatch(error.message, /hunter2|\n/);
  }
});
