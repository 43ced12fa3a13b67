import t from 'tap';
import { BUG, fix, LOWER, red, SPACES, source, suite, testFile, tests, withSource } from '../../support/slug.js';
import { judgeAll, withBubblewrap } from '../../support/workshop.js';

t.test('held-out tests', withBubblewrap, async (t) => {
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
    ['that the command never runs are refused', 'refused', { holdout: { 'spec/hidden.js': '1' }, work: fix }],
  ]);
});
