import assert from 'node:assert/strict';
import { Value } from '@sinclair/typebox/value';
import fc from 'fast-check';
import t from 'tap';
import { Adjudication } from '#schemas/decision.js';
import { adjudicate, combineAssessments } from '#src/gate/adjudicate.js';
import { assess } from '#src/gate/assess.js';
import { RetryableError } from '#src/support/errors.js';
import { holds } from '../support/property.js';

const done = { claimed_done: true };
const request = { kind: 'commit-audit', ref: 'HEAD' };
const yes = () => ({ outcome: 'witnessed' });
const unreadable = { verdict: 'REFUSED', reason: 'SCHEMA_UNREADABLE' };

t.test('no witness is asked without a claim, a readable criterion or for a metric', async (t) => {
  let asked = 0;
  const rule = (turn) => adjudicate(turn, () => ({ outcome: 'witnessed', detail: String(asked++) }));
  t.match(await rule({ claimed_done: false, criterion: { kind: 'nonsense' } }), {
    verdict: 'NOT_YET',
    reason: 'LOOP_DONE_UNWITNESSED',
    request: undefined,
    findings: [{ code: 'NO_CLAIM' }],
    feedback: /claim done/,
  });
  t.match(await rule({ claimed_done: 'true' }), { verdict: 'NOT_YET' });
  t.match(await rule({ ...done, criterion: { kind: 'metric' } }), { verdict: 'NOT_YET', request: { kind: 'metric' } });
  for (const [criterion, summary] of [
    [{ kind: 'constructor' }, /no criterion kind "constructor"/],
    [{ kind: 'verify', plan: 'A', phase: ' ' }, /needs phase/],
    [{ kind: 'test-witness' }, /needs baseline and candidate/],
    [{ kind: 'citation-resolve' }, /needs subject/],
    [{ kind: 'witness', subject: 'x' }, /needs source/],
  ]) {
    t.match(await rule({ ...done, criterion }), { ...unreadable, summary, request: undefined });
  }
  t.equal(asked, 0);
});

t.test('the request is trimmed, and its ref is the first that is not blank', async (t) => {
  const requestOf = async (turn) => (await adjudicate({ ...done, ...turn }, yes)).request;
  t.strictSame(await requestOf({ claim: ' ', head_ref: ' ', criterion: { kind: '', plan: ' ' } }), request);
  t.strictSame(await requestOf({ claim: ' fixed\n', head_ref: ' main ' }), { ...request, ref: 'main', claim: 'fixed' });
  t.strictSame(await requestOf({ head_ref: 'main', criterion: { ref: ' a..b ' } }), { ...request, ref: 'a..b' });
});

t.test("each outcome's verdict, reason and summary", async (t) => {
  const full = { reason: 'WHY', detail: 'what', rung: 'rung' };
  for (const [answer, expected] of [
    [
      { outcome: 'witnessed', ...full },
      { verdict: 'WITNESSED', reason: 'WHY', summary: 'what', witness: 'rung' },
    ],
    [
      { outcome: 'witnessed', reason: '', rung: null },
      { verdict: 'WITNESSED', reason: 'WITNESSED' },
    ],
    [
      { outcome: 'not_yet', ...full },
      { verdict: 'NOT_YET', reason: 'LOOP_DONE_UNWITNESSED', summary: 'what', witness: 'rung' },
    ],
    [
      { outcome: 'not_yet', reason: 'WHY' },
      { verdict: 'NOT_YET', reason: 'LOOP_DONE_UNWITNESSED', summary: 'WHY' },
    ],
    [
      { outcome: 'refused', ...full },
      { verdict: 'REFUSED', reason: 'WHY', summary: 'what', witness: 'rung' },
    ],
    [{ outcome: 'refused' }, unreadable],
  ]) {
    const { findings: _findings, feedback: _feedback, ...adjudication } = await adjudicate(done, () => answer);
    t.strictSame(adjudication, { ...expected, request });
  }
});

t.test('a witness that is absent, throws, hangs or contradicts itself is refused', async (t) => {
  t.match(await adjudicate(done), { ...unreadable, request });
  const thrower = (error) => () => {
    throw error;
  };
  t.match(await adjudicate(done, thrower(new Error('boom'))), { ...unreadable, summary: 'boom', retryable: undefined });
  t.match(await adjudicate(done, thrower(new RetryableError('later'))), { ...unreadable, retryable: true });
  let seen;
  const hang = (_request, signal) => new Promise(() => (seen = signal));
  t.match(await adjudicate(done, hang, { timeoutMs: 10 }), {
    ...unreadable,
    summary: /did not answer within/,
    retryable: true,
  });
  t.ok(seen.aborted, 'and it is told to stop');
  const findings = [{ code: 'X', detail: 'x', blocking: true }];
  t.match(await adjudicate(done, () => ({ outcome: 'witnessed', findings })), unreadable);
  t.match(await adjudicate(done, () => ({ outcome: 'WITNESSED', rung: 'r' })), { ...unreadable, witness: 'r' });
});

t.test('only the exact word "witnessed" is ever believed', (t) => {
  const answers = fc.oneof(fc.anything(), fc.record({ outcome: fc.anything(), detail: fc.anything() }));
  return holds(t, [answers], async (answer) => {
    const adjudication = await adjudicate(done, () => answer);
    assert.equal(adjudication.verdict, 'REFUSED');
    assert.ok(Value.Check(Adjudication, adjudication));
  });
});

t.test('feedback says what was claimed, what was seen and what would settle it', async (t) => {
  const findings = [
    { code: 'A', subject: 'adds up', detail: 'expected 3', blocking: true },
    { code: 'B', detail: 'only a note', blocking: false },
  ];
  const answer = { outcome: 'not_yet', detail: '1 test fails.', remedy: 'Fix it.', findings };
  const { feedback } = await adjudicate({ ...done, claim: 'all\ngreen' }, () => answer);
  t.equal(
    feedback,
    'You claimed to be done ("all green"), but that is not witnessed.\n\nSeen by commit-audit: 1 test fails.\n- adds up: expected 3\nTo settle it: Fix it.',
  );
});

t.test('feedback does not say the same thing twice', async (t) => {
  const findings = ['a', 'b'].map((digit) => ({
    code: 'A',
    subject: digit.repeat(40),
    detail: `${digit.repeat(10)} is empty.`,
    blocking: true,
  }));
  const { feedback } = await adjudicate(done, () => ({
    outcome: 'not_yet',
    detail: 'aaaaaaaaaa is empty. So is another.',
    findings,
  }));
  t.match(feedback, 'aaaaaaaaaa is empty. So is another.\n- bbbbbbbbbb is empty.\nTo settle it');
});

t.test('feedback stays within 4,000 characters, and keeps the remedy', (t) => {
  const text = fc.nat(9000).map((length) => 'x'.repeat(length));
  const finding = fc.record({ code: text, subject: text, detail: text, blocking: fc.boolean() });
  const answer = fc.record({ detail: text, remedy: text, findings: fc.array(finding, { maxLength: 40, size: 'max' }) });
  return holds(
    t,
    [text, fc.array(answer, { minLength: 1, maxLength: 20 })],
    async (claim, answers) => {
      const assessments = answers.map((one) => assess({ ...done, claim }, () => ({ outcome: 'not_yet', ...one })));
      const { feedback, findings } = combineAssessments(await Promise.all(assessments));
      assert.ok(feedback.length <= 4000, String(feedback.length));
      assert.equal(feedback.split('To settle it').length - 1, answers.length);
      assert.ok(findings.some(({ blocking }) => blocking));
    },
    100,
  );
});

t.test('of several criteria, work to do outranks a refusal, which outranks waiting', async (t) => {
  const of = (outcome, retryable) => assess(done, () => ({ outcome, retryable }));
  const [good, todo, refused, pending] = await Promise.all([
    of('witnessed'),
    of('not_yet'),
    of('refused'),
    of('not_yet', true),
  ]);
  t.match(combineAssessments([good, good]), { verdict: 'WITNESSED', feedback: undefined });
  t.match(combineAssessments([good, pending]), { verdict: 'NOT_YET', retryable: true });
  t.match(combineAssessments([pending, refused]), { verdict: 'REFUSED', retryable: undefined });
  t.match(combineAssessments([refused, pending, todo]), { verdict: 'NOT_YET', retryable: undefined });
});

t.test('every one of several criteria must hold', async (t) => {
  const criteria = [{ kind: 'commit-audit' }, { kind: 'tests-pass' }];
  const auditOnly = ({ kind }) => ({ outcome: kind === 'commit-audit' ? 'witnessed' : 'not_yet' });
  t.match(await adjudicate({ ...done, criteria }, yes), { verdict: 'WITNESSED' });
  t.match(await adjudicate({ ...done, criteria }, auditOnly), { verdict: 'NOT_YET', request: criteria[1] });
  t.match(await adjudicate({ ...done, criteria, criterion: {} }, yes), unreadable);
  t.match(await adjudicate({ ...done, criteria: [] }, yes), unreadable);
});
