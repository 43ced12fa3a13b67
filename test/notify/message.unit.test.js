import t from 'tap';
import { NotificationType } from '#schemas/notification.js';
import { messageFor } from '#src/notify/message.js';
import { notification, stall } from './examples.js';

function linesOf(given) {
  const { headline, facts } = messageFor(given, { literal: (text) => `[${text}]`, maxItems: 2 });
  return [headline, ...facts];
}
const NEXT = 'Next: [Close it when you have looked.]';

t.test('a stall gives the lane, the streak, the cycles, what sat unmoved and what to do', async (t) => {
  t.strictSame(linesOf(stall('lane.stalled', { cycle: 17, unmoved: ['#1', '#2', '#3'] })), [
    'Lane [worker-1] has stalled. Its loop is still running.',
    'Streak: 3 cycles without progress',
    'Cycles: 15 to 17',
    'Unmoved: [#1], [#2] and 1 more',
    NEXT,
  ]);
});

t.test('a lane that resumed is not said to have a streak', async (t) => {
  t.strictSame(linesOf(stall('lane.resumed', { cycle: 18, unmoved: [] })).slice(1), [
    'Cycle: 18',
    'Earlier streak: 3 cycles without progress',
    'Earlier cycles: 15 to 17',
    NEXT,
  ]);
});

t.test('silence and goals', async (t) => {
  const silence = { lane: 'w', last_heard_at: '2030-01-31T08:00:00Z', silent_after_seconds: 3600 };
  t.strictSame(linesOf(notification('lane.silent', silence)), [
    'Lane [w] has gone silent. Its loop may have died.',
    'Last heard: 2030-01-31T08:00:00Z',
    'Silence allowed: 3600 seconds',
    NEXT,
  ]);
  t.strictSame(linesOf(notification('goal.exhausted', { goal: 'g', lane: 'w', turns: 50, decision: 'd' })), [
    'Goal [g] ran out of turns before it was witnessed.',
    'Lane: [w]',
    'Turns: 50',
    'Decision: [d]',
    NEXT,
  ]);
});

t.test('every type has a headline of its own', async (t) => {
  const headlines = NotificationType.anyOf.map(({ const: type }) => linesOf(stall(type, { goal: 'g' }))[0]);
  t.equal(new Set(headlines).size, NotificationType.anyOf.length);
});
