import { join } from 'node:path';
import t from 'tap';
import { createTestsBackend } from '#src/witnesses/tests/index.js';
import { tempDir } from '../../support/repo.js';
import { buggy, fix, green, LOWER, red, SPACES, source, suite, tests, WORDS } from '../../support/slug.js';
import { assertVerdict, claim, workshopFor } from '../../support/workshop.js';

const runsIn = ({ steps }) => steps.filter((step) => step.startsWith('Running')).map((step) => step.slice(8));

/** A test that fails in the runs with these numbers. It counts them in a file, so it needs `sandbox: none`. */
function failsIn(...numbers) {
  const counter = JSON.stringify(join(tempDir(), 'runs'));
  return `test('moody', () => {
    require('node:fs').appendFileSync(${counter}, '.');
    assert.ok(!${JSON.stringify(numbers)}.includes(require('node:fs').statSync(${counter}).size));
  });`;
}

t.test('flaky tests', async (t) => {
  const judge = (more) => claim(t, { tests, sandbox: 'none', ...more });
  const touched = { 'src/slug.js': `${buggy}exports.more = 1;\n` };

  const once = await judge({ base: { ...red, ...suite(SPACES, failsIn(1)) }, work: fix });
  assertVerdict(t, once, 'witnessed FLAKY_TEST');
  t.match(once.findings, [{ subject: 'moody', blocking: false }]);
  assertVerdict(
    t,
    await judge({ base: { ...red, ...suite(SPACES, failsIn(1, 2)) }, work: fix }),
    'not_yet TEST_FAILED',
  );

  const asProof = { base: green, work: { ...touched, ...suite(LOWER, WORDS, failsIn(1, 3)) }, kind: 'red-green' };
  assertVerdict(t, await judge(asProof), 'not_yet NO_FAILING_TEST FLAKY_TEST');
  const atBase = { base: { ...green, ...suite(LOWER, failsIn(2)) }, work: touched, kind: 'red-green' };
  assertVerdict(t, await judge(atBase), 'not_yet NO_FAILING_TEST FLAKY_TEST');
});

t.test('no run is made twice, and a lane learns only of tests that were truly cleared', async (t) => {
  const backend = createTestsBackend(await workshopFor(t, { sandbox: 'none' }));
  const judge = (work) => claim(t, { base: red, tests, backend, work });

  const wrong = await judge({ 'src/slug.js': source('title.toLowerCase()') });
  t.same(runsIn(wrong), ['the tests at the head', 'the tests at the head again', 'the tests at the base']);
  t.equal(wrong.tests.failing.length, 1);
  const loosened = await judge(suite(LOWER, WORDS, SPACES.replace('a-b-c', 'a-b c')));
  t.same(loosened.tests.failing, wrong.tests.failing);
  t.notOk(loosened.tests.passing.includes(wrong.tests.failing[0]));

  const right = await judge(fix);
  t.same(runsIn(right), ['the tests at the head']);
  t.ok(right.tests.passing.includes(wrong.tests.failing[0]));
  t.match(await judge(fix), { outcome: 'witnessed', steps: { length: 1 } });
});
