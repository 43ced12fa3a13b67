import fc from 'fast-check';
import t from 'tap';
import { Backoff } from '#src/loop/backoff.js';
import { Budget } from '#src/loop/budget.js';
import { Pauses, sleepUntil } from '#src/loop/pauses.js';
import { holds } from '../support/property.js';

const HOUR = 3_600_000;
const pausesOf = (options) => new Pauses({ options, budget: new Budget(options, () => 0) }, 'agent');
const limited = (resetsAt) => ({ failure: 'failed', fault: { kind: 'usage_limit', resetsAt } });

t.test("a reset is waited for only within the night's limits", async (t) => {
  t.match(pausesOf({}).after(limited(5 * HOUR), 'api', 0), { until: 5 * HOUR + 2000 });
  const ending = { outcome: 'limit_reached', reason: 'usage_limit', resets_at: '1970-01-01T07:00:00.000Z' };
  t.match(pausesOf({}).after(limited(7 * HOUR), 'api', 0), { ending: { ...ending, why: /07:00:00.*--max-pause/ } });
  t.match(pausesOf({ maxPauseSeconds: 8 * 3600, maxMinutes: 60 }).after(limited(7 * HOUR), 'api', 0), {
    ending: { ...ending, why: /--max-minutes/ },
  });
});

t.test('a program that is cut off while it retries has the cause named', async (t) => {
  const ran = { failure: 'ran too long', timedOut: true, fault: { kind: 'usage_limit', message: 'Rate limit' } };
  t.match(pausesOf({}).after(ran, 'api', 0), { until: 1000, why: /ran too long.*Rate limit/ });
});

t.test('whatever times a limit gives, the starts are few and come to an end', (t) =>
  holds(t, [fc.array(fc.integer({ min: -HOUR, max: 5000 }), { minLength: 1 })], (delays) => {
    const backoff = new Backoff(6 * HOUR);
    let now = 0;
    for (let starts = 0; starts < 40; starts++) {
      const pause = backoff.after('api', now, now + delays[starts % delays.length]);
      if (pause === 'give up') return true;
      now += pause;
    }
    return false;
  }),
);

t.test("an agent's pause ends once other work has used up the budget", async (t) => {
  const budget = new Budget({ maxCost: 1 });
  const pausing = new Pauses({ options: {}, budget, emit() {} }, 'agent').keep({ until: Date.now() + HOUR, why: '' });
  budget.spend('reviewer', { dollars: 1 });
  await t.resolves(pausing);
});

t.test('a machine that was suspended wakes by the clock, and may still pause', async (t) => {
  const clock = [0, 9 * HOUR];
  await sleepUntil(5 * HOUR, { now: () => clock.shift() });
  t.same(clock, []);

  const backoff = new Backoff(6 * HOUR);
  backoff.after('api', 0, 5 * HOUR);
  backoff.overslept(4 * HOUR);
  t.equal(backoff.after('api', 9 * HOUR), 2000);
});
