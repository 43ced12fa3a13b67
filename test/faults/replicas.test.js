import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { ASYNC, decisionAt, heldRun } from '../support/held-run.js';
import { needsPostgres, startPostgres } from '../support/postgres.js';
import { startReceiver } from '../support/receiver.js';
import { TestRepo, tempDir } from '../support/repo.js';
import { spawnService, startService } from '../support/service.js';
import { eventually } from '../support/wait.js';
import { survivesKills } from './kills.js';

const stuck = { actionable: true };

t.test('replicas on PostgreSQL', needsPostgres, async (t) => {
  const server = await startPostgres();
  const repo = new TestRepo({ 'a.js': 'one();\n' });
  const shared = (more) => ({ store: server.database(), repos: { app: { path: repo.dir } }, ...more });

  await t.test('start together and act as one', async (t) => {
    const receiver = await startReceiver(t);
    const config = shared({ notify: [receiver.config] });
    const replicas = await Promise.all([1, 2, 3].map(() => startService(t, config)));
    const spread = (count, send) => Promise.all(Array.from({ length: count }, (_, n) => send(replicas[n % 3], n)));
    const states = await spread(45, (api, n) =>
      api.post('/lanes/a/streak', stuck, { 'idempotency-key': String(n % 20) }),
    );
    t.equal(new Set(states.flatMap(({ body }) => body.escalation?.id ?? [])).size, 1);
    const turns = await spread(6, (api) => api.post('/adjudicate', { claimed_done: true }, { 'idempotency-key': 'k' }));
    t.same(
      [(await replicas[0].get('/lanes/a/streak')).body.cycle, new Set(turns.map(({ body }) => body.id)).size],
      [20, 1],
    );
    await replicas[1].put('/lanes/a', { silent_after_seconds: 1 });
    await receiver.has(2);
    await eventually(async () => (await replicas[2].get('/deliveries?status=waiting')).body.items.length === 0);
    t.same(receiver.types(), ['lane.stalled', 'lane.silent']);
  });

  await t.test("a goal's base and head outlast a force push that one replica alone saw", async (t) => {
    const origin = new TestRepo({ 'a.js': 'one();\n' });
    const config = shared({ repos: { app: { url: origin.dir } } });
    const one = await startService(t, config);
    origin.commit('Add b', { 'b.js': 'b();\n' });
    await one.put('/goals/g', { criteria: [{}, { kind: 'metric' }] });
    const claim = { claimed_done: true, goal: 'g', head_ref: origin.commit('fix: call two', { 'a.js': 'two();\n' }) };
    const { criteria } = (await one.post('/adjudicate', claim)).body;
    t.match(criteria, [{ verdict: 'WITNESSED' }, { verdict: 'NOT_YET' }]);
    origin.git('reset', '--hard', origin.base);
    const other = await startService(t, config);
    t.same((await other.post('/adjudicate', claim)).body.criteria, criteria);
  });

  await t.test('a bundle sent to one is judged on another', async (t) => {
    const config = shared();
    const [one, other] = await Promise.all([1, 2].map(() => startService(t, config)));
    const agent = new TestRepo();
    agent.git('pull', '--quiet', repo.dir, 'main');
    const commit = agent.commit('fix: call two', { 'a.js': 'two();\n' });
    const file = join(tempDir(), 'work.bundle');
    agent.git('bundle', 'create', '--quiet', file, `${repo.base}..main`);
    const sent = await one.post('/repos/app/bundles', readFileSync(file), {
      'content-type': 'application/x-git-bundle',
    });
    t.match(sent, { status: 201, body: { commits: [commit] } });
    t.match((await other.post('/adjudicate', { claimed_done: true, head_ref: commit })).body, {
      verdict: 'WITNESSED',
      commit,
    });
  });

  await t.test('one takes over the run and the delivery of one that dies', async (t) => {
    const run = heldRun(t);
    let isHanging = true;
    const receiver = await startReceiver(t, { status: () => (isHanging ? new Promise(() => {}) : 200) });
    const config = shared({ ...run.config, lanes: { threshold: 1 }, notify: [receiver.config] });
    const doomed = await spawnService(t, config);
    const { headers } = await doomed.post('/adjudicate', { ...run.turn, lane: 'b' }, ASYNC);
    await doomed.post('/lanes/a/streak', stuck);
    await Promise.all([run.started(), eventually(() => receiver.attempts.length > 0)]);
    const heir = await startService(t, config);
    t.match(await heir.get(headers.location), { status: 202 });
    isHanging = false;
    await doomed.stop('SIGKILL');
    await run.started(2);
    run.release();
    t.match(await decisionAt(heir, headers.location), { verdict: 'WITNESSED', lane: { cycle: 1 } });
    await receiver.has(1);
    t.equal(receiver.taken[0].id, receiver.attempts[0].id);
  });

  await t.test('a database that crashes is a 503, and all goes on once it is back', async (t) => {
    const run = heldRun(t);
    const receiver = await startReceiver(t);
    const api = await spawnService(
      t,
      shared({ ...run.config, lanes: { threshold: 2 }, runs: { concurrency: 1 }, notify: [receiver.config] }),
    );
    const cycle = () => api.post('/lanes/a/streak', stuck);
    await cycle();
    const { headers } = await api.post('/adjudicate', run.turn, ASYNC);
    await run.started();
    server.crash();
    const during = [
      await cycle(),
      await api.post('/adjudicate', { claimed_done: true }),
      await api.get('/readyz'),
      await api.get('/healthz'),
    ];
    t.same(
      during.map(({ status }) => status),
      [503, 503, 503, 200],
    );
    t.match((await api.get('/metrics')).text, /^loopgate_store_up 0$/m);
    run.release();
    await eventually(() => /"task":"turn".*job failed/.test(api.output()));
    server.start();
    await eventually(async () => (await api.get('/readyz')).status === 200);
    t.match(await cycle(), { body: { cycle: 2 } });
    t.match(await decisionAt(api, headers.location), { verdict: 'WITNESSED' });
    await receiver.has(1);
    t.same(await api.stop('SIGTERM'), [0, null]);
  });

  await t.test('twenty kills of one of two lose nothing and double nothing', (t) =>
    survivesKills(t, server.database(), { spare: true }),
  );
});
