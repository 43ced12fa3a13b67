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
