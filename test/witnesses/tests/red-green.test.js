import t from 'tap';
import { buggy, fix, fromNothing, green, LOWER, red, suite, tests, WORDS } from '../../support/slug.js';
import { judgeAll, withBubblewrap } from '../../support/workshop.js';

t.test('red-green', withBubblewrap, async (t) => {
  const NO_PROOF = 'not_yet NO_FAILING_TEST';
  const touched = { 'src/slug.js': `${buggy}exports.more = 1;\n` };
  judgeAll(t, { base: green, tests, kind: 'red-green' }, [
    ['a fix with its test', 'witnessed', { work: { ...red, ...fix }, says: /joins every word/ }],
    ['a fix for a test that was red', 'witnessed', { base: red, work: fix }],
    ['a project begun from nothing', 'witnessed', fromNothing],
    ['a test without its fix', 'not_yet TEST_FAILED', { work: red }],
    ['a fix without a test', NO_PROOF, { work: fix }],
    [
      'a test that passes anyway',
      NO_PROOF,
      { work: { ...touched, ...suite(LOWER, WORDS, LOWER.replace('lowers', 'drops')) } },
    ],
    [
      'a harness that runs nothing on the old source',
      NO_PROOF,
      { work: { ...touched, 'check.sh': `grep -q more src/slug.js || exit 1\n${green['check.sh']}` } },
    ],
    ['no base', 'refused', { work: fix, noBase: true, says: /needs a base/ }],
  ]);
});
