import { setImmediate as settle } from 'node:timers/promises';
import fc from 'fast-check';
import t from 'tap';
import { RunLimiter } from '#src/lab/run-limiter.js';
import { holds } from '../support/property.js';

/** Runs are named by their verdict's letter and a number. */
function limiterOf(spare, sideBySide = true) {
  const [limiter, shares, running] = [new RunLimiter(spare), {}, new Map()];
  return {
    running: () => [...running.keys()].sort(),
    ask(name, signal = new AbortController().signal) {
      shares[name[0]] ??= { running: 0, sideBySide };
      return limiter.run(shares[name[0]], signal, () => new Promise((resolve) => running.set(name, resolve)));
    },
    async end(name) {
      running.get(name)();
      running.delete(name);
      await settle();
    },
  };
}

t.test('spare places go to the verdict that has the fewest', async (t) => {
  const { ask, end, running } = limiterOf(2);
  for (const name of ['a1', 'a2', 'a3', 'a4', 'b1', 'b2']) ask(name);
  await settle();
  t.same(running(), ['a1', 'a2', 'a3', 'b1'], 'a verdict never waits for its first place');
  await end('a1');
  t.same(running(), ['a2', 'a3', 'b1', 'b2']);
});

t.test('runs that are not kept apart go one at a time, and one that is called off never starts', async (t) => {
  const { ask, end, running } = limiterOf(2, false);
  const calledOff = new AbortController();
  const [, second] = [ask('a1'), ask('a2', calledOff.signal), ask('a3')];
  calledOff.abort(new Error('not needed'));
  await t.rejects(second, /not needed/);
  t.same(running(), ['a1']);
  await end('a1');
  t.same(running(), ['a3']);
});

t.test('the bound is kept, no place lies idle, and every run ends', (t) =>
  holds(
    t,
    [fc.nat(3), fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 12 }), fc.nat()],
    async (spare, verdicts, seed) => {
      const { ask, end, running } = limiterOf(spare);
      const left = new Set(verdicts.map((verdict, index) => `${verdict}${index}`));
      for (const name of left) ask(name);
      await settle();
      while (left.size > 0) {
        const open = new Set([...left].map((name) => name[0])).size;
        if (running().length !== Math.min(left.size, open + spare)) return false;
        const name = running()[seed % running().length];
        left.delete(name);
        await end(name);
      }
    },
  ),
);
