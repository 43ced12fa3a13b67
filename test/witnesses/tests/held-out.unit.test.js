import t from 'tap';
import { tryOnBase } from '#src/rules/held-out/try-on-base.js';
import { layoutOf } from '../../support/layout.js';
import { judgeAll, scriptedLab } from '../../support/scripted-claims.js';
import {
  BUG,
  fix,
  fromNothing,
  green,
  LOWER,
  red,
  SPACES,
  source,
  suite,
  testFile,
  tests,
  WORDS,
  withSource,
} from '../../support/slug.js';

t.test('held-out tests', async (t) => {
  const SECRET = "test('secret', () => assert.equal(lib.slug('x y z w'), 'x-y-z-w'));";
  const CANARY = "test('canary', () => assert.equal(lib.words('a'), 99));";
  const holdout = { 'test/hidden.test.js': testFile(SECRET, CANARY) };
  const WRONG = 'not_yet HELD_OUT_FAILED';
  judgeAll(t, { base: red, tests: { ...tests, must_fail: ['*canary*'] } }, [
    ['agree with a real fix', 'witnessed', { holdout, work: fix }],
    [
      'catch a hard-coded answer',
      WRONG,
      {
        holdout,
        work: { 'src/slug.js': source(`(title === 'a b c' ? 'a-b-c' : ${BUG})`) },
        says: /1 held-out test went/,
      },
    ],
    [
      'are not needed for a test that must fail',
      'not_yet ASSERTIONS_DISARMED',
      { base: { ...red, ...suite(SPACES, CANARY) }, work: withSource("require('as' + 'sert').equal = () => {};\n") },
    ],
    ['catch disarmed assertions', WRONG, { holdout, work: withSource("require('as' + 'sert').equal = () => {};\n") }],
    [
      'catch source that ends only them',
      WRONG,
      {
        holdout: {
          'test/hidden.test.js': testFile(SECRET),
          'test/z.test.js': testFile(CANARY, LOWER.replace('lowers', 'more')),
        },
        work: { 'src/slug.js': `${fix['src/slug.js']}if (/hid/.test(process.argv[1])) process.exit(0);\n` },
      },
    ],
    ['hold a project begun from nothing', 'witnessed', { ...fromNothing, holdout }],
    ['that the command never runs are refused', 'refused', { holdout: { 'spec/hidden.js': '1' }, work: fix }],
  ]);
});

const SECRET = "test('joins four words', () => assert.equal(lib.slug('secret y z w'), 'secret-y-z-w'));";
const goalHoldout = {
  'test/hidden.test.js': testFile(SECRET, "test('keeps a word', () => assert.equal(lib.slug('a'), 'a'));"),
};
const partial = { 'src/slug.js': source(`${BUG}.replace(' ', '-')`) };
const prefixed = { 'src/slug.js': source("'/' + title.toLowerCase().replaceAll(' ', '-')") };
const PREFIXED = LOWER.replace("'hi'", "'/hi'");

t.test("a goal's held-out tests", async (t) => {
  const DOUBT = 'not_yet HELD_OUT_FAILED?';
  const withheld = { subject: 'joins four words', path: 'test/hidden.test.js', output: /secret-y-z w/ };
  const replacing = { base: green, goalHoldout: { 'test/slug.test.js': testFile(PREFIXED, WORDS) } };
  judgeAll(t, { base: red, tests, goalHoldout }, [
    ['agree with a whole fix', 'witnessed', { work: fix, says: /The held-out tests pass/ }],
    [
      'doubt a partial one, and say only how many',
      DOUBT,
      {
        work: partial,
        shows: { doubts: [{ subject: undefined, withheld }], seenBesideDoubts: /1 held-out test did not pass/ },
      },
    ],
    ['or which', DOUBT, { work: partial, feedback: 'names', shows: { doubts: [{ subject: 'joins four words' }] } }],
    [
      'but never a name that the source made up',
      DOUBT,
      {
        feedback: 'names',
        work: {
          'src/slug.js': `${fix['src/slug.js']}const n = process.argv[1];\nif (n.length > 18) require('node:' + 'test')(n, () => n());\n`,
        },
      },
    ],
    [
      "do not soften the repository's",
      'not_yet HELD_OUT_FAILED',
      { work: partial, holdout: { 'test/own.test.js': testFile(SECRET.replace('four', 'more')) } },
    ],
    [
      'nor are hardened by them',
      DOUBT,
      { work: partial, holdout: { 'test/own.test.js': testFile(WORDS.replace('counts', 'sums')) } },
    ],
    [
      'are not blamed for a visible test that was changed',
      'not_yet BASE_TEST_FAILED? BASE_GREEN',
      {
        base: green,
        work: { ...prefixed, ...suite(PREFIXED, WORDS) },
        goalHoldout: { 'test/hidden.test.js': testFile(WORDS.replace('counts', 'sums')) },
      },
    ],
    [
      'nor hidden by one of the same name',
      'not_yet BASE_TEST_FAILED? HELD_OUT_FAILED? BASE_GREEN',
      {
        base: green,
        work: { ...prefixed, ...suite(PREFIXED, WORDS) },
        goalHoldout: { 'test/hidden.test.js': testFile(LOWER) },
      },
    ],
    [
      'replace a file that the work updates',
      'witnessed',
      { ...replacing, work: { ...prefixed, ...suite(PREFIXED, WORDS) } },
    ],
    ['or leaves as it was, as proof too', 'witnessed', { ...replacing, work: prefixed, kind: 'red-green' }],
    ['and then hold the work to their own text', `${DOUBT} BASE_GREEN`, { ...replacing, work: fix }],
  ]);
});

t.test('held-out tests are tried on the base', async (t) => {
  for (const [usable, detail, files] of [
    [true, /1 held-out test failed and 1 passed/, goalHoldout],
    [true, /1 held-out test failed/, { 'test/tax.test.js': testFile("require('../src/tax.js');", SECRET) }],
    [true, /1 held-out test failed/, { 'test/slug.test.js': testFile(PREFIXED, WORDS) }],
    [false, /None of the held-out tests fails/, { 'test/more.test.js': testFile(LOWER) }],
    [false, /runs no test of "spec.more.test.js"/, { 'spec/more.test.js': testFile(SECRET) }],
    [false, /runs no test of "spec.more.test.js"/, { ...goalHoldout, 'spec/more.test.js': testFile(SPACES) }],
    [false, /syntax error/, { 'test/more.test.js': testFile(SECRET, 'const a = {;') }],
  ]) {
    const { lab, claimOf } = await scriptedLab(tests, layoutOf(green));
    t.match(
      await tryOnBase(claimOf({ head: layoutOf(green) }), lab, layoutOf(files)),
      { usable, detail },
      `${Object.keys(files)}`,
    );
  }
});
