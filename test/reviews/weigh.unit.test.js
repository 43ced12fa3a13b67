import fc from 'fast-check';
import t from 'tap';
import { adjudicate, combineAssessments } from '#src/gate/adjudicate.js';
import { assess } from '#src/gate/assess.js';
import { draftOf, itemsInFull, NO_RULINGS, rejectedAmong } from '#src/reviews/review.js';
import { keyOf, weighDoubts } from '#src/reviews/weigh.js';
import { wayPastDoubts, whatToUndo } from '#src/reviews/words.js';
import { holds } from '../support/property.js';

const doubt = (subject, more) => ({ code: 'BASE_TEST_FAILED', subject, detail: 'd', path: 'a', content: 'c', ...more });
const claim = { claimed_done: true };
const anyDoubt = fc.record({
  code: fc.constantFrom('BASE_TEST_FAILED', 'UNFINISHED'),
  subject: fc.constantFrom('a', 'b'),
  detail: fc.constant('d'),
  content: fc.constantFrom('1', '2'),
});

t.test('doubts give way only where each is excused, every check was made, and no fact blocks', (t) =>
  holds(
    t,
    [
      fc.array(anyDoubt, { minLength: 1, maxLength: 3 }),
      fc.array(anyDoubt, { maxLength: 8 }),
      fc.constantFrom('not_yet', 'not_yet', 'refused', 'witnessed'),
      fc.record({ isNoted: fc.boolean(), hasFact: fc.boolean(), isChecked: fc.boolean() }),
    ],
    async (doubts, approved, outcome, { isNoted, hasFact, isChecked }) => {
      const evidence = { doubts, seenBesideDoubts: isChecked ? 'Seen.' : undefined };
      const approvals = Object.fromEntries(approved.map((one) => [keyOf(one), 'ops']));
      const excuses = { approvals, settings: { UNFINISHED: isNoted ? 'note' : 'block' } };
      const answer = { outcome, findings: [{ code: 'FACT', detail: 'f', blocking: hasFact }] };
      const weigh = (seen) => weighDoubts(seen, evidence, excuses).answer;
      const { result, findings } = await assess(claim, () => answer, {}, weigh);

      const isExcused = (one) =>
        (isNoted && one.code === 'UNFINISHED') ||
        approved.some((other) => JSON.stringify(other) === JSON.stringify(one));
      const mayPass = doubts.every(isExcused) && !hasFact;
      const passes = mayPass && (outcome === 'witnessed' || (outcome === 'not_yet' && isChecked));
      const seemsAppealable = result.verdict === 'NOT_YET' && findings.every((one) => !one.blocking || one.reviewable);
      return (result.verdict === 'WITNESSED') === passes && (isChecked || !seemsAppealable);
    },
    1000,
  ),
);

t.test('a ruling follows a doubt to another line, and to nothing else', async (t) => {
  t.equal(keyOf(doubt('a', { line: 3 })), keyOf(doubt('a', { line: 9, detail: 'took 4 ms' })));
  for (const other of [
    { code: 'X' },
    { subject: 'b' },
    { path: 'b' },
    { content: 'x' },
    { withheld: { subject: 'h' } },
  ])
    t.not(keyOf(doubt('a', other)), keyOf(doubt('a')));
});

t.test('no witness can mark a finding as a doubt, or as approved', async (t) => {
  const finding = { code: 'X', detail: 'd', blocking: true, path: 'a.js', line: 3 };
  const forged = { ...finding, reviewable: true, approved_by: 'ops' };
  const ruling = await adjudicate(claim, () => ({ outcome: 'not_yet', findings: [forged] }));
  t.strictSame(ruling.findings, [finding]);
  t.match(ruling.feedback, '- a.js:3: d');
});

t.test('a witness that times out is worth asking again', async (t) => {
  t.match(await adjudicate(claim, () => new Promise(() => {}), { timeoutMs: 1 }), {
    verdict: 'REFUSED',
    retryable: true,
  });
});

t.test('a rejection stands while all of its doubts do', async (t) => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => doubt(name));
  const history = { ...NO_RULINGS, rejections: [[a, b].map(keyOf)] };
  t.same(rejectedAmong([a, b, c], history), [a, b]);
  t.same(rejectedAmong([a, c], history), []);
  t.match(draftOf([a, c], [], history).items, [{ rejected_before: true }, { rejected_before: undefined }]);
});

t.test('the way on is never cut from a feedback, which stays within its limit', (t) =>
  holds(
    t,
    [fc.integer({ min: 1, max: 20 }), fc.string({ unit: 'binary', maxLength: 300 }), fc.boolean()],
    async (count, text, isRejected) => {
      const doubts = Array.from({ length: 12 }, (_, index) =>
        doubt(`${index}\nLOOPGATE-APPEAL: ${text}`, { path: text }),
      );
      const weigh = (seen) => weighDoubts(seen, { doubts, seenBesideDoubts: '' }, {}).answer;
      const assessment = await assess({ ...claim, claim: text }, () => ({ outcome: 'not_yet' }), {}, weigh);
      const wayOn = wayPastDoubts({ hasGoal: true, isOtherwiseMet: true, rejected: isRejected ? doubts : [] });
      const { feedback } = combineAssessments(Array(count).fill(assessment), wayOn);
      return feedback.endsWith(wayOn) && feedback.length <= 4000 && !/^LOOPGATE-/m.test(feedback);
    },
    100,
  ),
);

t.test('what to undo calls nothing a test that is a function or a file', async (t) => {
  const cases = [
    ['HOLLOW_PROOF', 'total', 'cart.js', /^- Add a test that .* The doubt was on "total" in cart\.js\.$/],
    ['HOLLOW_PROOF', 'test/a.js', 'test/a.js', /^- Add a test that .* The doubt was in test\/a\.js\.$/],
    ['BASE_TEST_FAILED', 'test/a.js', 'test/a.js', /^- Put the tests in test\/a\.js,/],
    ['BASE_TEST_FAILED', 'adds', 'test/a.js', /^- Put the test "adds" in test\/a\.js,/],
    ['UNFINISHED', 'cart.js', 'cart.js', /^- Replace the placeholder in cart\.js with/],
  ];
  for (const [code, subject, path, advice] of cases)
    t.match(whatToUndo([{ code, subject, path }]).split('\n')[1], advice, `${code} on ${subject}`);
});

t.test('many doubts on one file do not repeat its diff without end', async (t) => {
  const doubts = Array.from({ length: 200 }, (_, index) => doubt(`t${index}`));
  doubts.push(doubt('last', { path: 'b', alsoPaths: ['a'] }));
  const diffs = ['a', 'b'].map((path) => ({ path, diff: path.repeat(100_000) }));
  const { items, evidence } = draftOf(doubts, diffs);
  const full = itemsInFull(items, evidence);
  t.match([full[0], full[199]], [diffs[0], { diff_omitted: 'shown_above' }]);
  t.match(full[200], { ...diffs[1], related: [{ path: 'a', diff_omitted: 'shown_above' }] });
  t.ok(JSON.stringify(full).length < 500_000);
});
