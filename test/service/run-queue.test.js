import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { ASYNC, decisionAt, heldRun } from '../support/held-run.js';
import { TestRepo, tempDir } from '../support/repo.js';
import { spawnService, startService } from '../support/service.js';
import { eventually } from '../support/wait.js';

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

t.test('a full queue answers at once, and audits, cycles and probes do not wait behind it', async (t) => {
  const run = heldRun(t);
  const repo = new TestRepo({ 'a.js': 'one();\n' });
  const api = await startService(t, {
    ...run.config,
    repos: { app: { path: repo.dir } },
    runs: { concurrency: 1, max_waiting: 1 },
  });
  const ask = (key) => api.post('/adjudicate', run.turn, { ...ASYNC, 'idempotency-key': key });
  const [first, second] = [await ask('1'), await ask('2')];
  t.match(first, { status: 202, headers: { location: `/decisions/${first.body.id}` } });
  t.match(await ask('3'), { status: 503, headers: { 'retry-after': '5' }, body: { detail: /queue .* is full/ } });
  t.match(await ask('2'), { status: 202, body: { id: second.body.id, status: 'queued' } }, 'a repeat needs no room');
  await run.started();
  await eventually(async () => (await api.get(first.headers.location)).body.status === 'running');
  const quick = [
    await api.post('/adjudicate', { claimed_done: true }, ASYNC),
    await api.post('/lanes/a/streak', { actionable: true }),
    await api.get('/readyz'),
  ];
  t.same([quick.map(({ status }) => status), run.pids().length], [[200, 200, 200], 1]);

  repo.commit('Move on', { 'a.js': 'two();\n' });
  const waitingRepeat = api.post('/adjudicate', run.turn, { 'idempotency-key': '2' });
  run.release();
  const decision = await decisionAt(api, second.headers.location);
  t.match(
    decision,
    { id: second.body.id, verdict: 'WITNESSED', sandbox: 'none', commit: repo.base },
    'the head is as it was asked',
  );
  t.same([(await waitingRepeat).body, run.pids().length], [decision, 2]);
});

t.test('a caller that hangs up ends its run, and can ask again with the same key', async (t) => {
  const run = heldRun(t);
  const api = await startService(t, run.config);
  const caller = new AbortController();
  const ask = (signal) => api.post('/adjudicate', { ...run.turn, lane: 'a' }, { 'idempotency-key': 'k' }, signal);
  const abandoned = ask(caller.signal);
  await run.started();
  const repeat = ask();
  caller.abort();
  await t.rejects(abandoned);
  await eventually(() => !isAlive(run.pids()[0]));
  run.release();
  t.match((await repeat).body, { verdict: 'WITNESSED', lane: { cycle: 1 } });
});

t.test('a turn whose goal ends while it waits is not counted', async (t) => {
  const run = heldRun(t);
  const api = await startService(t, { ...run.config, runs: { concurrency: 1 } });
  await api.put('/goals/g', { criteria: [run.criterion] });
  const turn = { claimed_done: true, goal: 'g' };
  const waiting = api.post('/adjudicate', turn);
  await run.started();
  const { headers } = await api.post('/adjudicate', turn, ASYNC);
  await api.delete('/goals/g');
  run.release();
  t.match(await waiting, { status: 409, body: { detail: /cancelled/ } });
  t.match(await decisionAt(api, headers.location), {
    verdict: 'REFUSED',
    reason: 'TURN_OVERTAKEN',
    summary: /cancelled/,
  });
  t.match((await api.get('/goals/g')).body, { status: 'cancelled', turns: 0 });
});

for (const signal of ['SIGKILL', 'SIGTERM']) {
  t.test(`work that got a 202 survives ${signal}, and counts once`, async (t) => {
    const run = heldRun(t);
    const dir = tempDir();
    const config = {
      ...run.config,
      data_dir: dir,
      store: `sqlite:${join(dir, 's.db')}`,
      repos: { app: { path: new TestRepo({ a: 'a' }).dir } },
    };
    const first = await spawnService(t, config);
    const { headers } = await first.post('/adjudicate', { ...run.turn, lane: 'a' }, ASYNC);
    await run.started();
    t.same(await first.stop(signal), signal === 'SIGTERM' ? [0, null] : [null, signal]);
    const second = await spawnService(t, config);
    t.match(await second.get(headers.location), { status: 202 });
    run.release();
    t.match(await decisionAt(second, headers.location), { verdict: 'WITNESSED', lane: { cycle: 1 } });
  });
}

t.test('a turn is left to the configuration that it was asked under, while a service has it', async (t) => {
  const run = heldRun(t);
  const shared = {
    store: `sqlite:${join(tempDir(), 's.db')}`,
    repos: { app: { path: new TestRepo({ 'a.js': 'one();\n' }).dir } },
    runs: { concurrency: 1 },
    sandbox: 'none',
  };
  const { command } = run.config.witnesses.held;
  const strict = await startService(t, {
    ...shared,
    witnesses: { held: { type: 'command', command: `${command}; exit 1` } },
  });
  const lax = await startService(t, { ...shared, witnesses: { held: { type: 'command', command: 'true' } } });
  const ask = async (api, subject) =>
    (await api.post('/adjudicate', { claimed_done: true, criterion: { ...run.criterion, subject } }, ASYNC)).headers
      .location;
  await ask(strict, 'running');
  await run.started();
  const waiting = await ask(strict, 'waiting');
  // Longer than a lease, and so over several sweeps of the service that has a place free.
  await sleep(6500);
  t.match(await lax.get(waiting), { status: 202, body: { status: 'queued' } });
  t.match(await decisionAt(lax, await ask(lax, 'own')), { verdict: 'WITNESSED' });
  await strict.close();
  t.match(await decisionAt(lax, waiting), { verdict: 'WITNESSED' }, 'and is not stranded when none has');
});

t.test('a read with Prefer: wait is held until the turn is decided, or the seconds are over', async (t) => {
  const run = heldRun(t);
  const api = await startService(t, { ...run.config, repos: { app: { path: new TestRepo({ 'a.js': '1;\n' }).dir } } });
  const { location } = (await api.post('/adjudicate', run.turn, ASYNC)).headers;
  await run.started();
  const held = api.get(location, undefined, { prefer: 'wait=10' });
  t.match(await api.get(location, undefined, { prefer: 'wait=1' }), { status: 202, body: { status: 'running' } });
  run.release();
  t.match(await held, { status: 200, body: { verdict: 'WITNESSED' } });
  t.match(await api.get('/decisions/none', undefined, { prefer: 'wait=10' }), { status: 404 });
});
