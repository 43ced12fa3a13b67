import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { ASYNC, heldRun } from '../support/held-run.js';
import { startReceiver } from '../support/receiver.js';
import { TestRepo, tempDir } from '../support/repo.js';
import { startService } from '../support/service.js';
import { eventually } from '../support/wait.js';

const idle = { actionable: false };
const raised = async (api) =>
  (await api.get('/deliveries')).body.items.map(({ notification }) => notification).reverse();
const repos = { app: { path: new TestRepo({ a: 'a' }).dir } };
const onDisk = () => ({ store: `sqlite:${join(tempDir(), 's.db')}`, repos });

/** Once this lane is silent, a sweep has looked at every lane that fell due before it. */
async function aSweepLater(api, lane) {
  await api.put(`/lanes/${lane}`, { silent_after_seconds: 1 });
  await eventually(async () => (await api.get(`/lanes/${lane}/streak`)).body.silent);
}

t.test('a silence is raised once, across restarts too, and again after the lane is heard', async (t) => {
  const config = { ...onDisk(), notify: [(await startReceiver(t)).config] };
  const first = await startService(t, config);
  const { last_heard_at } = (await first.post('/lanes/a/streak', idle)).body;
  await aSweepLater(first, 'a');
  await first.close();
  const api = await startService(t, config);
  await aSweepLater(api, 'b');
  t.match(await raised(api), {
    length: 2,
    0: { type: 'lane.silent', data: { lane: 'a', last_heard_at } },
    1: { data: { lane: 'b' } },
  });
  t.match((await api.post('/lanes/a/streak', idle)).body, { silent: false });
  await eventually(async () => (await raised(api)).length === 3);
});

t.test("neither a pause, a wait for a test run nor the service's downtime is silence", async (t) => {
  const run = heldRun(t);
  const config = { ...onDisk(), ...run.config, notify: [(await startReceiver(t)).config] };
  const first = await startService(t, config);
  await first.post('/lanes/paused/streak', {
    ...idle,
    guard: { paused: true, paused_until: new Date(Date.now() + 3_600_000).toISOString() },
  });
  await first.post('/adjudicate', { ...run.turn, lane: 'testing' }, ASYNC);
  for (const lane of ['paused', 'testing']) await first.put(`/lanes/${lane}`, { silent_after_seconds: 1 });
  await first.put('/lanes/quiet', { silent_after_seconds: 2 });
  await first.close();
  await sleep(2000);
  const restartedAt = Date.now();
  const api = await startService(t, config);
  await eventually(async () => (await raised(api)).length > 0);
  const alarms = await raised(api);
  t.same(
    alarms.map(({ data }) => data.lane),
    ['quiet'],
  );
  t.ok(Date.parse(alarms[0].timestamp) >= restartedAt + 2000, 'it had a whole period after the restart');
});

t.test('a goal that is exhausted, refused or retryable for too long is raised once', async (t) => {
  const probe = ({ subject }) => ({
    outcome: subject === 'refused' ? subject : 'not_yet',
    retryable: subject === 'pending',
  });
  const config = { notify: [(await startReceiver(t)).config], goals: { retryable_alarm_seconds: 1 } };
  const api = await startService(t, config, { witnesses: { probe } });
  const turn = (goal) => api.post('/adjudicate', { claimed_done: true, claim: 'my own words', goal });
  for (const [goal, max_turns] of [
    ['short', 2],
    ['refused', 9],
    ['pending', 9],
  ]) {
    await api.put(`/goals/${goal}`, { criteria: [{ kind: 'witness', source: 'probe', subject: goal }], max_turns });
    await turn(goal);
    await turn(goal);
  }
  await eventually(async () => (await raised(api)).length === 3);
  await turn('pending');
  await aSweepLater(api, 'clock');
  const alarms = await raised(api);
  t.same(
    alarms.map(({ type, data }) => `${type} ${data.goal ?? data.lane}`),
    ['goal.exhausted short', 'goal.refused refused', 'goal.refused pending', 'lane.silent clock'],
  );
  t.notMatch(JSON.stringify(alarms), /my own words/);
});

t.test("with a retention period, old decisions go and an open goal's stay", async (t) => {
  const config = onDisk();
  const first = await startService(t, config);
  await first.put('/goals/g', { criteria: [{}] });
  await first.post('/adjudicate', { claimed_done: false, goal: 'g' });
  await first.post('/adjudicate', { claimed_done: false });
  await first.close();
  const api = await startService(t, { ...config, retention_days: 1e-8 });
  await eventually(async () => (await api.get('/decisions')).body.items.length === 1);
  t.match((await api.get('/decisions')).body.items, [{ goal: { id: 'g' } }]);
});
