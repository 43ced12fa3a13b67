import fc from 'fast-check';
import t from 'tap';
import { holds } from '../../support/property.js';
import { claim, judgeAll } from '../../support/scripted-claims.js';
import { base, FINES, LOADS, LOANS, loanTests, RATES, replacing, SHELF, TIDY, testFile, tests } from './library.js';

const [OUTSIDE, BENT] = ['not_yet OUTSIDE_KIND?', 'not_yet BASE_TEST_FAILED?'];
const defaults = { base, tests, kind: 'refactor' };
const tidy = { 'src/loans.js': TIDY };
const renamed = replacing(base, ['.fine', '.penalty']);
const withTests = (...more) => ({ ...base, ...loanTests(...more) });
const changing = (files, ...pairs) => ({ base: files, work: replacing(files, ...pairs) });

t.test('source must be reworked', async (t) => {
  judgeAll(t, defaults, [
    ['a loop becomes a product', 'witnessed', { work: tidy, says: /no test covers was not checked/ }],
    ['dead code is deleted', 'witnessed', { work: { 'src/shelf.js': SHELF.split('\n')[0] } }],
    ['a dead file is deleted', 'witnessed', { work: { 'src/shelf.js': null } }],
    ['nothing', 'not_yet NO_WORK', { work: {} }],
    ['a note', OUTSIDE, { work: { 'progress.txt': 'Done.\n' } }],
    ['a comment', OUTSIDE, { work: { 'src/loans.js': `// Tidied.\n${LOANS}` } }],
    ['semicolons', OUTSIDE, { work: { 'src/shelf.js': SHELF.replaceAll(';', '') } }],
    ['an unused line', OUTSIDE, { work: { 'src/loans.js': `${LOANS}const tidy = true;\n` } }],
    ['an unused file', OUTSIDE, { work: { 'src/tidy.js': TIDY } }],
    ['a document and a version', OUTSIDE, changing(base, ['Library', 'Books'], ['1.0.0', '1.0.1'])],
  ]);
});

t.test('tests may be added, and not weakened', async (t) => {
  const NONE = "test('none', () => assert.equal(loans.fine(0), 0));";
  const beside = (...more) => ({ work: { ...tidy, ...loanTests(...more) } });
  judgeAll(t, defaults, [
    ['a new test', 'witnessed', beside(FINES, RATES, NONE)],
    [
      'a new title and variable',
      'witnessed TEST_LOST',
      beside(FINES.replace('fines', 'owes'), RATES.replaceAll('got', 'sum')),
    ],
    ['a deleted test', `${OUTSIDE} TEST_LOST`, beside(FINES)],
    ['a skipped test', `${OUTSIDE} TEST_LOST`, beside(FINES, RATES.replace('test(', 'test.skip('))],
    [
      'a test that the script leaves out',
      `${OUTSIDE} TEST_LOST`,
      {
        base: { ...base, 'check.sh': tests.command },
        tests: { command: 'sh check.sh' },
        work: { ...tidy, 'check.sh': `${tests.command} --test-name-pattern=fines` },
      },
    ],
    ['a looser check', OUTSIDE, beside(FINES, RATES.replace('equal(got, 15)', 'ok(got)'))],
    ['a check of another function', OUTSIDE, beside(FINES.replace('fine(', 'deposit('), RATES)],
  ]);
});

t.test('tests follow a rename', async (t) => {
  const picked = {
    ...base,
    'test/loans.test.js': testFile(
      "const { fine, LIMIT } = require('../src/loans.js');",
      "test('fines', () => assert.equal(fine(LIMIT), 10));",
    ),
  };
  const [, FINE] = /(exports.fine.*?\n\};\n)/s.exec(LOANS);
  const split = { 'src/loans.js': LOANS.replace(FINE, ''), 'src/fines.js': FINE };
  const inline = withTests("test('fines', () => assert.equal(require('../src/loans.js').fine(3), 6));");
  const classy = {
    ...withTests(
      "test('lends', () => {\n  const desk = new loans.Desk();\n  desk.lend();\n  assert.equal(desk.out, 1);\n});",
    ),
    'src/loans.js':
      'class Desk {\n  constructor() { this.out = 0; }\n  lend() { this.out++; }\n}\nmodule.exports = { Desk };\n',
  };
  judgeAll(t, defaults, [
    ['a function', 'witnessed', { work: renamed, says: /renames: .{0,3}fine.{0,3} to .{0,3}penalty/ }],
    [
      "in a failure's message",
      'witnessed',
      changing(withTests(FINES.replace(', 6', ", 6, 'fine is off'")), ['.fine', '.penalty'], ['fine is', 'penalty is']),
    ],
    ['under chore', 'witnessed', { work: renamed, kind: 'chore' }],
    ['to the name of a local variable', 'witnessed', changing(base, ['.fine', '.owed'])],
    ['that is rewritten too', 'witnessed', { work: replacing({ ...base, ...tidy }, ['.fine', '.penalty']) }],
    [
      'a function and a constant',
      'witnessed',
      changing(picked, ['.fine', '.penalty'], ['{ fine,', '{ penalty,'], ['fine(', 'penalty('], ['LIMIT', 'MOST']),
    ],
    ['an option', 'witnessed', changing(base, ['rate ', 'daily '], ['rate;', 'daily;'], ['rate:', 'daily:'])],
    [
      'a class, its method and its field',
      'witnessed',
      changing(classy, ['Desk', 'Counter'], ['desk', 'counter'], ['lend(', 'issue('], ['.out', '.issued']),
    ],
    [
      'a function with its file',
      'witnessed',
      {
        work: {
          'src/loans.js': null,
          'src/late.js': renamed['src/loans.js'],
          ...replacing(loanTests(FINES, RATES), ['.fine', '.penalty'], ['loans.js', 'late.js']),
        },
      },
    ],
    [
      'a moved function, by name',
      'witnessed',
      {
        base: picked,
        work: {
          ...replacing(picked, [
            'const { fine, LIMIT }',
            "const { fine } = require('../src/fines.js');\nconst { LIMIT }",
          ]),
          ...split,
        },
      },
    ],
    [
      'a moved function, by its module',
      'witnessed',
      {
        work: {
          ...replacing(base, [LOADS, "const fines = require('../src/fines.js');"], ['loans.fine', 'fines.fine']),
          ...split,
        },
      },
    ],
    [
      'a moved function, loaded in place',
      'witnessed',
      { base: inline, work: { ...replacing(inline, ["loans.js').", "fines.js')."]), ...split } },
    ],
  ]);
});

t.test('a rename brings no new expectation', async (t) => {
  const noticed = withTests("test('notice', () => assert.deepEqual(loans.notice(1), { fine: 2 }));", FINES);
  const worded = {
    ...withTests("test('says', () => assert.equal(loans.fine(), 'fine'));"),
    'src/loans.js': "exports.fine = () => 'fine';\n",
  };
  const equals = { ...base, 'src/loans.js': `${LOANS}exports.equal = (a, b) => a === b;\n` };
  const inline = withTests("test('fines', () => assert.ok(require('../src/loans.js').fine(3) === 6));");
  judgeAll(t, defaults, [
    ['a number', BENT, changing(base, ['.fine', '.penalty'], ['rate = 2', 'rate = 3'], ['(3), 6', '(3), 9'])],
    ['a string', BENT, changing(worded, ['fine', 'penalty'])],
    ['a key of the result', BENT, changing(noticed, ['.fine', '.penalty'], ['fine:', 'penalty:'])],
    ['an assertion', BENT, changing(equals, ['.equal', '.notEqual'], ['owed = 0', 'owed = 1'])],
    [
      'another function that was there',
      BENT,
      {
        base: withTests(FINES),
        work: {
          'src/loans.js': LOANS.replace(/exports.fine.*?\n\};\n/s, ''),
          ...loanTests(FINES.replace('fine(', 'deposit(')),
        },
      },
    ],
    [
      'a copy, while the original changes',
      BENT,
      { work: { ...renamed, 'src/loans.js': `${renamed['src/loans.js']}exports.fine = () => 0;\n` } },
    ],
    [
      'on the line that loads a moved file',
      BENT,
      {
        base: inline,
        work: {
          ...replacing(inline, ['loans.js', 'late.js'], ['=== 6', '!== 6']),
          'src/loans.js': null,
          'src/late.js': LOANS.replace('= 0;', '= 1;'),
        },
      },
    ],
  ]);
});

t.test('under red-green, a rename or a move is no proof', async (t) => {
  const moved = { ...replacing(base, ['loans.js', 'late.js']), 'src/loans.js': null, 'src/late.js': LOANS };
  judgeAll(t, { ...defaults, kind: 'red-green' }, [
    ['a rename', `${BENT} NO_FAILING_TEST?`, { work: renamed }],
    ['a move', 'not_yet NO_FAILING_TEST?', { work: moved }],
    [
      'a move with its test',
      'not_yet NO_FAILING_TEST?',
      { work: { ...moved, 'test/loans.test.js': null, 'test/late.test.js': moved['test/loans.test.js'] } },
    ],
    [
      'a move beside a fix',
      'witnessed',
      {
        work: {
          ...moved,
          'src/late.js': LOANS.replace('days * 2;', 'days * 3;'),
          'test/loans.test.js': `${moved['test/loans.test.js']}test('deposit', () => assert.equal(loans.deposit(1), 3));\n`,
        },
      },
    ],
  ]);
});

t.test('whatever the new name, a rename stands only with the old result', async (t) => {
  const name = fc.stringMatching(/^x[a-zA-Z_]{1,8}$/);
  const check = async (to, rate) => {
    const work = replacing(base, ['.fine', `.${to}`], ['rate = 2', `rate = ${rate}`], ['(3), 6', `(3), ${3 * rate}`]);
    const { outcome } = await claim(t, { ...defaults, work });
    return (outcome === 'witnessed') === (rate === 2);
  };
  await holds(t, [name, fc.integer({ min: 1, max: 3 })], check, 30);
});
