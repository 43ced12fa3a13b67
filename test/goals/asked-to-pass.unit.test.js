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
});

t.test('whether a task asks for a check', async (t) => {
  for (const [task, check, expected] of [
    ['Fix the lint errors', 'lint', true],
    ['Fix all ESLint warnings in src', 'lint', true],
    ['Make `npm run typecheck` pass', 'types', true],
    ['Fix the type errors', 'typecheck', true],
    ['Fix the type errors', 'test-typescript', true],
    ['Fix the failing ftp test', 'test-typescript', false],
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
