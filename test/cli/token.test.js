import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { isLoopbackUrl } from '#src/cli/connect.js';
import { mockServer } from '../support/mock.js';
import { needs } from '../support/needs.js';
import { tempDir } from '../support/repo.js';
import { BIN, spawnService, startService } from '../support/service.js';
import { eventually } from '../support/wait.js';
import { FIX, FIXED, loopgate, project, RED, scriptedAgent, TESTS } from './support.js';

/** A checkout, and a service with no tokens on the `data_dir` of its config. The goal `g` is pinned. */
async function served(t) {
  const data_dir = tempDir();
  const repo = project(RED, { data_dir });
  const api = await startService(t, { sandbox: 'none', data_dir, repos: { app: { path: repo.dir, tests: TESTS } } });
  await api.put('/goals/g', { criteria: [{ kind: 'tests-pass' }] });
  return { repo, api, env: { LOOPGATE_URL: api.url } };
}
const AMEND = ['goal', 'amend', 'g', '--max-turns', '7'];

t.test('commands that race before the first serve all print the key that it then takes', async (t) => {
  const data_dir = join(tempDir(), 'data');
  const { dir } = project(RED, { data_dir, listen: { port: 9000 } });
  const printed = await Promise.all([1, 2, 3, 4].map(() => loopgate(dir, ['token'])));
  t.same(readdirSync(data_dir).toSorted(), ['.gitignore', 'operator.key']);
  const { key } = await startService(t, { data_dir });
  t.same(new Set(printed.map(({ code, stdout }) => `${code} ${stdout}`)), new Set([`0 ${key}\n`]));
  t.same(await loopgate(tempDir(), ['token', '--link', '--config', join(dir, 'loopgate.yaml')]), {
    code: 0,
    stdout: `http://127.0.0.1:9000/#key=${key}\n`,
    stderr: '',
  });
});

t.test('where it prints no key, it says why', async (t) => {
  const { dir } = project(RED, { data_dir: tempDir() });
  const tokens = [{ name: 'ops', role: 'operator', secret: 'operator-secret-0123456789' }];
  for (const [ran, stderr] of [
    [loopgate(project(RED, { tokens }).dir, ['token']), /has tokens.*role operator/],
    [loopgate(dir, ['token'], { env: { LOOPGATE_RUN: 'g' } }), /a turn of `loopgate run`/],
    [loopgate(dir, ['token', '--link', 'https://gate.example.com']), /on this machine/],
  ]) {
    t.match(await ran, { code: 2, stdout: /^$/, stderr });
  }
});

t.test("serve's log has no key, and names the command that prints the link", async (t) => {
  const { url, key, dir, output } = await spawnService(t);
  const [, command] = await eventually(() => /signs in: loopgate ([^"]+)/.exec(output()));
  t.notMatch(output(), key);
  t.equal((await loopgate(dir, command.split(' '))).stdout, `${url}/#key=${key}\n`);
});

const withScript = needs('script', spawnSync('script', ['--version']).status === 0);

t.test('at a terminal serve shows the link, and still keeps it out of its log', withScript, async (t) => {
  const data_dir = tempDir();
  const { dir } = project(RED, { data_dir });
  const log = join(tempDir(), 'log');
  const line = `exec '${process.execPath}' '${BIN}' serve --port 0 > '${log}'`;
  const terminal = execa('script', ['-qec', line, '/dev/null'], { cwd: dir, reject: false });
  t.teardown(() => terminal.kill());
  let shown = '';
  terminal.stdout.on('data', (chunk) => (shown += chunk));
  const [, key] = await eventually(() => /http:\/\/127\.0\.0\.1:\d+\/#key=(\w+)\s/.exec(shown));
  terminal.stdin.write('\u0003');
  await terminal;
  t.equal(`${key}\n`, readFileSync(join(data_dir, 'operator.key'), 'utf8'));
  t.match(readFileSync(log, 'utf8'), /listening on/);
  t.notMatch(readFileSync(log, 'utf8'), key);
});

t.test('the command line finds the key, but not for an agent', async (t) => {
  const { repo, env } = await served(t);
  const elsewhere = tempDir();
  t.match(await loopgate(repo.dir, AMEND, { env }), { code: 0, stdout: /0 of 7 turns/ });
  t.match(await loopgate(elsewhere, [...AMEND, '--config', join(repo.dir, 'loopgate.yaml')], { env }), {
    code: 0,
    stderr: /^$/,
  });
  t.match(await loopgate(elsewhere, AMEND, { env }), { code: 2, stderr: /operator's key.*`loopgate token`/ });
  t.match(await loopgate(repo.dir, AMEND, { env: { ...env, LOOPGATE_TOKEN: 'stale' } }), {
    code: 2,
    stderr: /does not accept the token in LOOPGATE_TOKEN/,
  });
  const inTurn = { env: { ...env, LOOPGATE_RUN: 'g' } };
  t.match(await loopgate(repo.dir, AMEND, inTurn), { code: 2, stderr: /a turn of `loopgate run`/ });
  t.match(await loopgate(repo.dir, ['goal', 'status', 'g'], inTurn), { code: 1, stdout: 'open' });
});

t.test('the plugin finds the key, and neither it nor `check` shows the agent a held-out test', async (t) => {
  const { repo, api, env } = await served(t);
  const holdout = { 'test/hidden.sh': 'echo zebra; exit 1\n' };
  await api.put('/goals/h', { criteria: [{ kind: 'tests-pass' }], task: 'Fix the totals.', holdout });
  const hook = (event) => {
    const input = JSON.stringify({ session_id: 's', cwd: repo.dir, prompt_id: 'p', ...event });
    return loopgate(repo.dir, ['hook', 'plugin'], { env, input });
  };
  const prompt = '/loopgate --goal h --max-turns 7 --no-examiner --no-reviewer';
  const pinned = await hook({ hook_event_name: 'UserPromptSubmit', prompt });
  t.equal((await api.get('/goals/h')).body.max_turns, 7, pinned.stdout);
  repo.commit('fix: multiply by quantity', FIXED);
  const checked = await loopgate(repo.dir, ['check', '--goal', 'h', '--json'], { env });
  const appealed = await hook({ last_assistant_message: 'LOOPGATE-APPEAL: It is done.' });
  t.match([checked.stdout, appealed.stdout], [/HELD_OUT_FAILED/, /loopgate review show/]);
  t.notMatch(JSON.stringify([pinned, checked, appealed]), new RegExp(`zebra|${api.key}`));
});

t.test('the key goes to no other service', async (t) => {
  const { repo, api } = await served(t);
  const other = await startService(t);
  t.match(await loopgate(repo.dir, ['goal', 'list'], { env: { LOOPGATE_URL: other.url } }), { code: 0 });

  const relay = await mockServer(t, async ({ url }) => ({ body: (await api.keyless.get(url)).body }));
  const older = await mockServer(t, ({ url }) => (url === '/goals' ? { body: { items: [] } } : { status: 404 }));
  for (const { url, calls } of [relay, older]) {
    t.match(await loopgate(repo.dir, ['goal', 'list'], { env: { LOOPGATE_URL: url } }), { code: 0 });
    t.match(calls, [{ url: /^\/key-proof/ }, { url: '/goals' }]);
    t.notMatch(JSON.stringify(calls), api.key);
  }
  const urls = ['http://[::1]:1', 'http://localhost.example.com', 'http://127.0.0.1@example.com', 'localhost:1'];
  t.same(urls.map(isLoopbackUrl), [true, false, false, false]);
});

t.test("the key is kept out of the agent's environment, whichever service judges", async (t) => {
  for (const isOwn of [false, true]) {
    const { repo, api, env } = await served(t);
    const agent = scriptedAgent(`env > "$OUT/env"; ${FIX}`);
    const args = ['run', '--prompt', 'Fix the totals', '--criterion', 'tests-pass', ...agent.command];
    const ran = await loopgate(repo.dir, args, { env: { ...(!isOwn && env), AUTH: `Bearer ${api.key}`, KEPT: 'yes' } });
    t.equal(ran.code, 0, ran.stderr);
    t.match(agent.read('env'), 'KEPT=yes');
    t.notMatch([agent.read('env'), agent.input(1), ran.stdout, ran.stderr].join(), api.key);
  }
});
