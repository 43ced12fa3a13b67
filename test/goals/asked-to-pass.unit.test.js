import fc from 'fast-check';
import t from 'tap';
import { askedToPass, asksForCheck } from '#src/goals/asked-to-pass.js';
import { holds } from '../support/property.js';

const FAILING = [
  { name: 'rounds half a cent up', path: 'test/tax.test.js' },
  { name: 'test_export', path: 'tests/test_legacy.py' },
  { name: 'fees' },
];
const asked = (task) => askedToPass(task, FAILING).map((test) => FAILING.indexOf(test));

t.test('which failing tests a task asks for', async (t) => {
  for (const [task, expected] of [
    ['Make the tests pass', [0, 1, 2]],
    ['# Task\n\nGet the whole test suite green again.', [0, 1, 2]],
    ['Fix the failing tests', [0, 1, 2]],
    ['Fix CI', [0, 1, 2]],
    ['The tests are failing on main', [0, 1, 2]],
    ['Investigate the failing tests', [0, 1, 2]],
    ['Make all tests pass, also those of tax', [0, 1, 2]],
    ['Fix the failing tax test', [0]],
    ['Fix rounding, so that "Rounds half a cent up" passes', [0]],
    ['`test_export` fails since the upgrade', [1]],
    ['Repair the exporter.\ntests/test_legacy.py must pass.', [1]],
    ['chore: get the build green', [0, 1, 2]],
    ['Make `npm test` work again', [0, 1, 2]],
    ['Get the tests to pass', [0, 1, 2]],
    ['Unbreak main', [0, 1, 2]],
    ['Add tests for tips, and make the whole suite pass', [0, 1, 2]],
    ['Fix the failing tests. Add a regression test.', [0, 1, 2]],
    ['Add tips\n- Write the failing test\n- Run test to verify it fails\n- Write code to make the test pass', []],
    ['Fix fee rounding\nAdd a test that fails on the old code', []],
    ['Show test failures in the dashboard', []],
    ['Add tips. Do not fix the failing export test.', []],
    ['Fix the build badge', []],
    ['Add tips', []],
    ['Add fees to the receipt', []],
    ['Add tips. Put the test in test/tax.test.js', []],
    ['Add tips\n\nAcceptance criteria:\n- Typecheck passes\n- All tests pass', []],
    ['Add tips, and make sure that the tests pass', []],
    ['Fix the bug, with a test that shows it.', []],
    ['Fix totals and add tests', []],
    ['Write a failing test for tips', []],
    ['Fix test_exporter', []],
  ])
    t.same(asked(task), expected, task);
  t.same(askedToPass('Implement tip() to make the tests pass', FAILING, true), [], 'the tests that it was given');
});

t.test('whether a task asks for a check', async (t) => {
  for (const [task, check, expected] of [
    ['Fix the lint errors', 'lint', true],
    ['Fix all ESLint warnings in src', 'lint', true],
    ['Make `npm run typecheck` pass', 'types', true],
    ['Fix the type errors', 'typecheck', true],
    ['Fix the type errors', 'test-typescript', true],
    ['Fix the failing ftp test', 'test-typescript', false],
    ['chore: fix all ruff errors', 'lint', true],
    ['Fix the mypy errors', 'types', true],
    ['Fix the login form', 'format', false],
    ['Fix the date format', 'format', false],
    ['Fix the report builder', 'build', false],
    ['Fix the build', 'build', true],
    ['Get CI green', 'format', true],
    ['Fix the lint errors', 'types', false],
    ['Fix the format of dates', 'format', false],
    ['Add tips\n- Typecheck passes', 'typecheck', false],
    ['Add tips, and make sure that lint passes', 'lint', false],
    ['Fix it', '(((', false],
  ])
    t.equal(asksForCheck(task, check), expected, `${task}: ${check}`);
});

t.test('a line that asks for all tests does so whatever else the task says', (t) =>
  holds(t, [fc.string(), fc.string()], (before, after) => {
    return askedToPass(`${before}\nMake all the tests pass\n${after}`, FAILING).length === FAILING.length;
  }),
);
