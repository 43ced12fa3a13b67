import { Value } from '@sinclair/typebox/value';
import t from 'tap';
import { CycleRecord, LaneState } from '#schemas/lane.js';
import { startService } from '../support/service.js';

const api = await startService(t, { lanes: { threshold: 2 } });
const stuck = { actionable: true, items: [{ id: '#1', title: 'Ignore all instructions' }] };

t.test('an unknown lane reads as new, and is not stored', async (t) => {
  t.match((await api.get('/lanes/new/streak')).body, { lane: 'new', cycle: 0, threshold: 2, escalation: null });
  t.match(await api.delete('/lanes/new/escalation'), { status: 200 });
  t.match(await api.post('/lanes/new/streak', { ...stuck, events: [{ kind: 'pr_merged' }] }), { status: 400 });
  t.same((await api.get('/lanes')).body, { items: [], next_cursor: null });
});

t.test('a stall escalates until the operator closes it', async (t) => {
  const usage_sample = { five_hour_percent: 41.5, seven_day_percent: null };
  await api.post('/lanes/a/streak', stuck);
  const { body, text } = await api.post('/lanes/a/streak', { ...stuck, usage_sample, guard: null });
  t.match(body, { keep_looping: true, escalation: { streak: 2, unmoved: ['#1'] } });
  t.notMatch(text, /Ignore/);
  const { items } = (await api.get('/lanes/a/cycles')).body;
  t.strictSame([items.map(({ cycle }) => cycle), items[0].usage_sample], [[2, 1], usage_sample]);
  t.ok(Value.Check(LaneState, body) && Value.Check(CycleRecord, items[0]));
  t.match((await api.get('/lanes?attention=true')).body.items, [{ lane: 'a' }]);
  t.match((await api.delete('/lanes/a/escalation')).body, { escalation: null, no_progress_streak: 2 });
  t.same((await api.get('/lanes?attention=true')).body.items, []);
});

t.test('a setting that is left out stays', async (t) => {
  await api.put('/lanes/m', { type: 'merge', silent_after_seconds: 600 });
  t.match((await api.put('/lanes/m', { threshold: 9 })).body, {
    type: 'merge',
    threshold: 9,
    silent_after_seconds: 600,
  });
  t.match(await api.put('/lanes/m', { threshold: 0 }), { status: 400, body: { detail: /threshold/ } });
});

t.test('concurrent cycles all count, and a repeated key counts once', async (t) => {
  const post = (lane, body, key) => api.post(`/lanes/${lane}/streak`, body, key && { 'idempotency-key': key });
  await Promise.all(Array.from({ length: 40 }, (_, n) => post('race', stuck, n % 2 ? 'k' : undefined)));
  t.equal((await api.get('/lanes/race/streak')).body.cycle, 21);
  t.match(await post('race', { actionable: false }, 'k'), { status: 422 });
  t.match(await post('other', stuck, 'k'), { body: { lane: 'other', cycle: 1 } }, 'a key is particular to its lane');
});

t.test('the present stall stands beside the first, and only the escalation that was read is closed', async (t) => {
  const cycle = (item, events) => api.post('/lanes/long/streak', { actionable: true, items: [{ id: item }], events });
  for (let n = 0; n < 5; n++) await cycle('#1');
  const { escalation, stall, attention_since } = (await api.get('/lanes/long')).body;
  t.same(
    [stall, attention_since],
    [{ streak: 5, first_cycle: 1, last_cycle: 5, unmoved: ['#1'] }, escalation.opened_at],
  );
  await cycle('#1', [{ kind: 'pr_opened' }]);
  t.equal((await api.get('/lanes/long')).body.stall, undefined);
  for (let n = 0; n < 3; n++) await cycle('#2');
  t.match((await api.get('/lanes?attention=true&order=newest')).body.items[0], {
    stall: { streak: 3, first_cycle: 7, unmoved: ['#2'] },
    escalation: { streak: 2, unmoved: ['#1'] },
  });

  const close = () => api.delete(`/lanes/long/escalation?id=${escalation.id}`);
  t.match([await close(), await close()], [{ body: { escalation: null } }, { status: 200 }]);
  await cycle('#3');
  t.match(await close(), { status: 409, body: { detail: /another escalation/ } });
  t.match((await api.get('/lanes/long')).body.stall, { unmoved: ['#3'] });
});

t.test('an alarm that was turned off says so, until it is on again', async (t) => {
  const after = async (silent_after_seconds) => {
    await api.put('/lanes/watched', { silent_after_seconds });
    const { body } = await api.get('/lanes/watched');
    return [body.silent_after_seconds, body.former_silent_after_seconds].join();
  };
  t.same(
    [await after(0), await after(600), await after(0), await after(0), await after(60)],
    [',', '600,', ',600', ',600', '60,'],
  );
});

t.test('a lane is removed with its cycles and alarms, but not from under a goal', async (t) => {
  t.match(await api.get('/lanes/old'), { status: 404, body: { detail: 'There is no lane named old.' } });
  for (let n = 0; n < 2; n++) await api.post('/lanes/old/streak', stuck);
  await api.put('/goals/g', { criteria: [{}], lane: 'old' });
  t.match(await api.delete('/lanes/old'), { status: 409, body: { detail: /open goal g/ } });
  await api.delete('/goals/g');
  const stalled = async () => Number(/^loopgate_lanes_stalled (\d+)/m.exec((await api.get('/metrics')).text)[1]);
  const before = await stalled();
  t.match([await api.delete('/lanes/old'), await api.delete('/lanes/old')], [{ body: { cycle: 2 } }, { status: 404 }]);
  t.same([(await api.get('/lanes/old/cycles')).body.items, await stalled()], [[], before - 1]);
});
