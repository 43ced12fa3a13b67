import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import t from 'tap';
import { TestRepo } from '../support/repo.js';
import { spawnService } from '../support/service.js';
import { eventually } from '../support/wait.js';

const MIB = 2 ** 20;
const repo = new TestRepo({ 'a.js': 'one();\n' });
const tests = { command: 'head -c 300000000 /dev/zero > report.xml', junit: 'report.xml' };
const api = await spawnService(
  t,
  { sandbox: 'none', repos: { app: { path: repo.dir, tests } } },
  { nodeOptions: '--max-old-space-size=128' },
);
const judge = async (turn) => (await api.post('/adjudicate', { claimed_done: true, ...turn })).body;

/** Sends a request's head and the first byte of its body, and no more. */
async function dawdle(t, path, length) {
  const socket = connect(new URL(api.url).port, '127.0.0.1').on('error', () => {});
  t.teardown(() => socket.destroy());
  await once(socket, 'connect');
  socket.write(
    `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: ${length}\r\n\r\n{`,
  );
  return socket;
}

t.test('slow clients and clients that hang up hold nobody up, and leave nothing', async (t) => {
  const sockets = await Promise.all(Array.from({ length: 100 }, () => dawdle(t, '/lanes/slow/streak', 1000)));
  t.match(await api.post('/lanes/a/streak', { actionable: true }), { status: 200 });
  for (const socket of sockets) socket.resetAndDestroy();
  t.match((await api.get('/lanes/slow/streak')).body, { cycle: 0 });
});

t.test('a body past its limit is refused before it is read', async (t) => {
  for (const [path, limit] of [
    ['/adjudicate', MIB],
    ['/bench', 64 * MIB],
    ['/repos/app/bundles', 64 * MIB],
  ]) {
    const [answer] = await once(await dawdle(t, path, limit + 1), 'data');
    t.match(String(answer), /^HTTP\/1.1 413/);
  }
});

t.test('only a few large uploads are held at once', async (t) => {
  const sockets = [];
  const upload = async () => (await api.post('/bench', `[]${' '.repeat(MIB)}`).catch(() => ({}))).status;
  await eventually(async () => sockets.push(await dawdle(t, '/bench', 60 * MIB)) && (await upload()) === 503);
  t.ok(sockets.length >= 3, `refused with ${sockets.length} under way`);
  for (const socket of sockets) socket.destroy();
  await eventually(async () => (await upload()) === 200);
});

t.test('deep nesting and a corpus far larger than the heap', async (t) => {
  const nested = (depth) => `${'['.repeat(depth)}${']'.repeat(depth)}`;
  t.match(
    [await api.post('/adjudicate', nested(500_000)), await api.post('/bench', nested(2_000_000))],
    [{ status: 400 }, { status: 400 }],
  );
  const episodes = 2_000_000;
  t.match((await api.post('/bench', `[${'{"turns":[{}]},'.repeat(episodes - 1)}{}]`)).body, { naive: { episodes } });
});

t.test('a range, a file and a report past their limits are never witnessed', async (t) => {
  repo.commit('fix: make it work', { 'a.js': `one();\n${'// it works\n'.repeat(8_000_000)}` });
  t.not((await judge({})).verdict, 'WITNESSED');
  repo.commit('fix: shrink it', { 'a.js': 'two();\n' });
  t.match(await judge({ criterion: { kind: 'tests-pass' } }), { verdict: 'NOT_YET', feedback: /report/ });
  const commit = (n) =>
    `commit refs/heads/long\ncommitter T <t@example.com> ${n} +0000\ndata 6\nfix: x\n${n ? '' : 'from main\n'}M 644 inline a.js\ndata 8\nf(${1000 + n})\n\n`;
  execFileSync('git', ['fast-import', '--quiet'], {
    cwd: repo.dir,
    input: Array.from({ length: 501 }, (_, n) => commit(n)).join(''),
  });
  t.match(await judge({ base_ref: 'main', head_ref: 'long' }), { verdict: 'REFUSED', summary: /500 commits/ });
  t.match(await judge({ base_ref: 'main', head_ref: 'long~' }), { verdict: 'WITNESSED' });
});

t.test('after all that, the service is ready', async (t) => t.equal((await api.get('/readyz')).status, 200));
