import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { configureLane, newLane, silentAt } from '#src/lanes/lane.js';
import { advanceLane } from '#src/lanes/transition.js';
import { holds } from '../support/property.js';

const time = '2030-01-01T00:00:00.000Z';
const stuck = { actionable: true };
const idle = { actionable: false };
const did = (kind, marker, item = 'a') => ({ ...stuck, events: [{ kind, item, marker }] });

function play(lane, cycles) {
  return cycles.map((cycle) => {
    const step = advanceLane(lane, cycle, { time, escalationId: `e${lane.cycle + 1}` });
    lane = step.lane;
    return step;
  });
}
const outcomes = (type, cycles) => play(newLane('l', { type }), cycles).map(({ outcome }) => outcome);

t.test('a cycle is the first outcome that fits', async (t) => {
  const cycles = [{ ...did('pr_opened'), guard: { paused: true } }, { ...idle, guard: { paused: true } }, idle, stuck];
  t.same(outcomes('worker', cycles), ['progress', 'held', 'idle', 'no_progress']);
  const latched = { ...stuck, guard: { latched: true } };
  t.same([...outcomes('worker', [latched]), ...outcomes('merge', [latched])], ['no_progress', 'held']);
});

t.test('a fact counts once, and CI churn does not count', async (t) => {
  const moved = (type, cycles) => outcomes(type, cycles).map((outcome) => Number(outcome === 'progress'));
  const fixes = [did('fix_landed', 'x'), did('fix_landed', 'x'), did('fix_landed', 'y'), did('fix_landed', 'x', 'b')];
  t.same(moved('worker', [...fixes, did('retry'), did('stall_escalated')]), [1, 0, 1, 1, 0, 0]);
  const checks = ['pending', 'failing', 'passing', 'pending', 'failing', 'passing', 'failing'];
  t.same(
    moved(
      'merge',
      checks.map((marker) => did('checks_changed', marker)),
    ),
    [0, 0, 1, 0, 1, 0, 0],
  );
  t.same(moved('merge', [did('checks_changed', 'passing', 'b'), did('checks_changed', 'failing')]), [1, 0]);
  const many = { ...stuck, events: Array.from({ length: 2000 }, (_, n) => ({ kind: 'item_queued', item: `i${n}` })) };
  t.same(moved('worker', [many, many, did('item_queued', undefined, 'i0')]), [1, 0, 0]);
});

t.test('an event that does not fit the lane is an error that names it', async (t) => {
  t.throws(() => outcomes('worker', [did('pr_merged')]), /events\[0\].kind pr_merged is for merge lanes/);
  t.throws(() => outcomes('merge', [did('item_queued')]), /is for worker lanes/);
  t.throws(() => outcomes('merge', [did('checks_changed', 'green')]), /events\[0\].marker/);
});

t.test("an escalation has its own cycle's figures, ids and no titles", async (t) => {
  const items = Array.from({ length: 150 }, (_, n) => ({ id: `#${n}`, title: 'secret' }));
  const steps = play(newLane('l'), [did('pr_opened'), stuck, idle, stuck, { ...stuck, items }, stuck]);
  const unmoved = items.slice(0, 100).map(({ id }) => id);
  const escalation = { id: 'e5', opened_at: time, streak: 3, first_cycle: 2, last_cycle: 5, unmoved, notes: [] };
  t.strictSame(steps.at(-1).lane.escalation, escalation);
  t.notMatch(JSON.stringify(steps), /secret/);
});

t.test('over any cycles the streak, the escalation and its notes keep their rules', (t) => {
  const event = fc.record({
    kind: fc.constantFrom('pr_changed', 'checks_changed', 'fix_landed', 'retry'),
    item: fc.constantFrom('a', 'b'),
    marker: fc.constantFrom('pending', 'passing', 'failing'),
  });
  const cycle = fc.record(
    {
      actionable: fc.boolean(),
      guard: fc.record({ paused: fc.boolean(), latched: fc.boolean() }),
      events: fc.array(event, { maxLength: 1 }),
    },
    { requiredKeys: ['actionable'] },
  );
  const cycles = fc.array(fc.oneof(cycle, fc.constant(stuck)), { maxLength: 80, size: 'max' });
  return holds(t, [fc.integer({ min: 1, max: 4 }), cycles], (threshold, all) => {
    let before = Object.freeze(newLane('l', { type: 'merge', threshold }));
    const [counted, alerts] = [new Set(), []];
    for (const [index, { lane, outcome, alert }] of play(before, all).entries()) {
      const change = { progress: -before.streak, no_progress: 1, idle: 0, held: 0 }[outcome];
      assert.deepEqual([lane.cycle, lane.streak], [index + 1, before.streak + change]);
      if (outcome === 'progress') {
        const fact = JSON.stringify(all[index].events);
        assert.ok(!counted.has(fact), 'the same fact reset the streak twice');
        counted.add(fact);
      }
      if (lane.streak >= threshold) assert.ok(lane.escalation);
      if (before.escalation) assert.deepEqual({ ...lane.escalation, notes: [] }, { ...before.escalation, notes: [] });
      if (alert) alerts.push(alert);
      before = lane;
    }
    assert.match(alerts.join(' '), /^(stalled( resumed stalled_again)*( resumed)?)?$/);
    assert.deepEqual(before.escalation?.notes.map(({ kind }) => kind) ?? [], alerts.slice(1));
  });
});

t.test('silence is counted from the last word, the end of a pause, or the waking of the service', async (t) => {
  const start = Date.parse(time);
  const watched = configureLane(newLane('l'), { silent_after_seconds: 60 }, time);
  t.equal(silentAt(newLane('l')), undefined);
  t.equal(silentAt(watched), start + 60_000);
  t.equal(silentAt(watched, start + 5000), start + 65_000);
  t.equal(silentAt(configureLane(watched, { silent_after_seconds: 60 }, '2031-01-01T00:00:00Z')), start + 60_000);
  t.equal(silentAt(configureLane(watched, { silent_after_seconds: 0 }, time)), undefined);
  const pausedUntil = (paused_until) => play(watched, [{ ...idle, guard: { paused_until } }])[0].lane;
  t.equal(silentAt(pausedUntil('2030-01-01T02:00:00+01:00')), start + 3_660_000);
  t.throws(() => pausedUntil('2030-01-08T00:00:01Z'), /at most 7 days/);
  t.throws(() => pausedUntil('2030-13-01T00:00:00Z'), /not a real date/);
  t.throws(() => pausedUntil('2029-02-29T00:00:00Z'), /not a real date/);
});
