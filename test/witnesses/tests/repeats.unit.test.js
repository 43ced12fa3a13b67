import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { RunCache } from '#src/lab/run-cache.js';
import { assertVerdict, claim } from '../../support/scripted-claims.js';
import { scriptedNode } from '../../support/scripted-node.js';
import { buggy, fix, green, LOWER, red, SPACES, source, suite, tests, WORDS } from '../../support/slug.js';

const failsIn = (...runs) => `test('moody', () => assert.ok(!${JSON.stringify(runs)}.includes(attempt())));`;
const judge = (more) => claim(t, { base: red, work: fix, tests, ...more });
const HOUR = 3_600_000;

t.test('flaky tests', async (t) => {
  const touched = { 'src/slug.js': `${buggy}exports.more = 1;\n` };

  const once = await judge({ base: { ...red, ...suite(SPACES, failsIn(1)) } });
  assertVerdict(t, once, 'witnessed FLAKY_TEST');
  t.match(once.findings, [{ subject: 'moody', blocking: false }]);
  assertVerdict(t, await judge({ base: { ...red, ...suite(SPACES, failsIn(1, 2)) } }), 'not_yet TEST_FAILED');

  const asProof = { base: green, work: { ...touched, ...suite(LOWER, WORDS, failsIn(1, 5)) }, kind: 'red-green' };
  assertVerdict(t, await judge(asProof), 'not_yet NO_FAILING_TEST? FLAKY_TEST');
  const atBase = { base: { ...green, ...suite(LOWER, failsIn(2)) }, work: touched };
  assertVerdict(t, await judge({ ...atBase, kind: 'red-green' }), 'not_yet NO_FAILING_TEST? FLAKY_TEST');
  assertVerdict(t, await judge({ ...atBase, reads: 'unsure' }), 'not_yet NO_WORK BASE_GREEN');
});

t.test('no run is made twice, and a lane learns only of tests that were truly cleared', async (t) => {
  let now = 1;
  const cache = new RunCache(() => now);

  const wrong = await judge({ cache, work: { 'src/slug.js': source('title.toLowerCase()') } });
  t.same(wrong.steps, ['the tests at the head', 'the tests at the head again', 'the tests at the base']);
  t.equal(wrong.tests.failing.length, 1);
  const loosened = await judge({ cache, work: suite(LOWER, WORDS, SPACES.replace('a-b-c', 'a-b c')) });
  t.same(loosened.tests.failing, wrong.tests.failing);
  t.notOk(loosened.tests.passing.includes(wrong.tests.failing[0]));

  const right = await judge({ cache });
  t.same(right.steps, ['the tests at the head']);
  t.ok(right.tests.passing.includes(wrong.tests.failing[0]));
  t.same((await judge({ cache })).steps, []);
  now += HOUR;
  t.same((await judge({ cache })).steps, ['the tests at the head'], "the base's run lasts longer");
  now += 24 * HOUR;
  t.same((await judge({ cache })).steps, ['the tests at the head', 'the tests at the base']);
});

t.test("a base's run outlasts the process, and no other does", async (t) => {
  const kept = new Map();
  const world = { memo: { get: async (key) => kept.get(key), set: async (key, run) => void kept.set(key, run) } };
  const goalHoldout = { 'test/hidden.test.js': suite(SPACES.replace('joins', 'secret'))['test/slug.test.js'] };
  await judge({ world, goalHoldout });
  t.equal(kept.size, 1);
  t.notMatch(JSON.stringify([...kept]), /secret/);
  t.same((await judge({ world })).steps, ['the tests at the head']);
});

t.test('runs go side by side where they are kept apart', async (t) => {
  const work = { ...fix, ...suite(LOWER, WORDS, SPACES) };
  let clock = 0;
  t.capture(performance, 'now', () => clock);
  const sideBySide = (slowsDown) => {
    const seen = { now: 0, most: 0 };
    const waiting = [];
    async function script(...args) {
      seen.most = Math.max(seen.most, ++seen.now);
      // The first three wait for each other.
      if (seen.most < 3) await new Promise((resolve) => waiting.push(resolve));
      const isCrowded = waiting.length > 0 && seen.now > 1;
      if (isCrowded) clock += 600_000;
      for (const resolve of waiting) resolve();
      await null;
      seen.now--;
      return slowsDown && isCrowded
        ? { exitCode: 137, output: '', stopped: 'at its time limit', timedOut: true }
        : scriptedNode(...args);
    }
    return judge({ base: green, work, script, world: { isolated: true } });
  };
  t.match(await sideBySide(false), { outcome: 'witnessed', steps: { length: 3 } });
  t.match(await sideBySide(true), { outcome: 'witnessed' }, 'one that the others held up is run again alone');
});

t.test('a base that hangs long after the other runs have ended is not run again', async (t) => {
  let [now, ended, hangs] = [0, 0, 0];
  t.capture(performance, 'now', () => now);
  async function script(command, files, attempt) {
    if (files.get('src/slug.js') !== buggy) {
      const result = await scriptedNode(command, files, attempt);
      now += 1000;
      ended++;
      return result;
    }
    do await setImmediate();
    while (ended < 2);
    now += 600_000;
    hangs++;
    return { exitCode: 137, output: '', stopped: 'at its time limit', timedOut: true };
  }
  const work = { ...fix, ...suite(LOWER, WORDS, SPACES) };
  t.match(await judge({ base: green, work, script, world: { isolated: true } }), { outcome: 'witnessed' });
  t.equal(hangs, 1);
});

t.test('a setup that fails', async (t) => {
  const failure = { exitCode: 1, output: '503 Service Unavailable' };
  const prepare = async (layout) => (layout.has('new.txt') ? { failure } : { layout });
  const work = { ...fix, 'new.txt': 'a package\n' };
  assertVerdict(t, await judge({ work, world: { prepare } }), 'not_yet SETUP_FAILED');
  const outage = judge({ work, world: { prepare, setupOutage: async () => failure } });
  await t.rejects(outage, { retryable: true, message: /has worked before.*503/ }, 'at the base too is waited out');
});
