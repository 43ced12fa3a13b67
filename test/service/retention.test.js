import { rmSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openStore } from '#src/store/open.js';
import { bundleOf } from '../repos/support.js';
import { TestRepo, tempDir } from '../support/repo.js';
import { startService } from '../support/service.js';
import { eventually } from '../support/wait.js';

const AT_ONCE = { retention_days: 1e-8 };
const onDisk = (app) => ({ store: `sqlite:${join(tempDir(), 's.db')}`, repos: { app } });

function cloneOf(origin) {
  const clone = new TestRepo();
  clone.git('pull', '--quiet', origin.dir, 'main');
  return clone;
}

async function send(api, repo, subject, files) {
  const commit = repo.commit(subject, files);
  const headers = { 'content-type': 'application/x-git-bundle' };
  return { commit, ...(await api.post('/repos/app/bundles', bundleOf(repo, 'HEAD^..HEAD'), headers)) };
}

t.test('old bundles go while goals are open, and a new replica can still judge those goals', async (t) => {
  const origin = new TestRepo({ 'a.js': 'one();\n' });
  const config = onDisk({ path: origin.dir });
  const first = await startService(t, config);
  const agent = cloneOf(origin);
  await send(first, agent, 'Start', { 'b.js': 'b();\n' });
  const base = await send(first, agent, 'Go on', { 'b.js': 'c();\n' });
  await first.put('/goals/g', { criteria: [{}], base: base.commit });
  await send(first, cloneOf(origin), 'Other work', { 'c.js': 'c();\n' });
  const head = await send(first, agent, 'fix: call two', { 'a.js': 'two();\n' });
  await first.post('/adjudicate', { claimed_done: false, goal: 'g', head_ref: head.commit });
  await first.close();

  const store = await openStore(config.store);
  t.teardown(() => store.close());
  const [start, goOn, , work] = await store.bundles.list('app');
  const pruner = await startService(t, { ...config, ...AT_ONCE });
  await eventually(async () => (await store.bundles.list('app')).length < 4);
  const claim = { claimed_done: true, goal: 'g', head_ref: head.commit };
  t.match((await pruner.post('/adjudicate', claim)).body, { verdict: 'WITNESSED' });
  t.same(await store.bundles.list('app'), [start, goOn, work]);
});

t.test('a replica that never saw a base judges its goal, after a force push and after retention', async (t) => {
  const origin = new TestRepo({ 'a.js': 'one();\n' });
  const config = onDisk({ url: origin.dir });
  const first = await startService(t, config);
  origin.commit('Earlier work', { 'b.js': 'b();\n' });
  await first.put('/goals/earlier', { criteria: [{}] });
  await first.delete('/goals/earlier');
  origin.commit('Later work', { 'b.js': 'c();\n' });
  await first.put('/goals/g', { criteria: [{}] });
  const agent = cloneOf(origin);
  await first.close();
  rmSync(join(origin.dir, '.git'), { recursive: true });
  new TestRepo({ 'z.js': 'z();\n' }, origin.dir);

  const other = await startService(t, { ...config, ...AT_ONCE });
  await eventually(async () => (await other.get('/goals/earlier')).status === 404);
  t.match((await other.post('/adjudicate', { claimed_done: true, goal: 'g' })).body, { summary: /does not descend/ });
  const { commit } = await send(other, agent, 'fix: call two', { 'a.js': 'two();\n' });
  t.match((await other.post('/adjudicate', { claimed_done: true, goal: 'g', head_ref: commit })).body, {
    verdict: 'WITNESSED',
  });
});

t.test('a key counts once, though retention has removed its decision', async (t) => {
  const config = onDisk({ path: new TestRepo({ a: 'a' }).dir });
  const witnesses = { build: { type: 'command', command: 'true' } };
  const turns = {
    earlier: { claimed_done: false },
    quick: { claimed_done: false },
    queued: { claimed_done: true, criterion: { kind: 'witness', source: 'build', subject: 'x' } },
  };
  const ask = (api, key) => api.post('/adjudicate', { ...turns[key], lane: 'a' }, { 'idempotency-key': key });
  const keeping = await startService(t, config);
  await ask(keeping, 'earlier');
  await keeping.close();
  const first = await startService(t, { ...config, retention_days: 1, sandbox: 'none', witnesses });
  const answers = [(await ask(first, 'quick')).body, (await ask(first, 'queued')).body];
  await first.close();

  const api = await startService(t, { ...config, ...AT_ONCE });
  await eventually(async () => (await api.get('/decisions')).body.items.length === 0);
  t.same([(await ask(api, 'quick')).body, (await ask(api, 'queued')).body], answers);
  t.match(
    await ask(api, 'earlier'),
    { status: 410, body: { detail: /was counted/ } },
    'from before retention was short',
  );
  t.equal((await api.get('/lanes/a')).body.cycle, 3);
});
