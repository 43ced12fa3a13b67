import fc from 'fast-check';
import t from 'tap';
import { parseDuration } from '#src/cli/commands/options.js';
import { formatCriterion, parseCriterion } from '#src/client/criterion.js';
import { Backoff } from '#src/loop/backoff.js';
import { hasPromised } from '#src/loop/claim.js';
import { withoutSecrets } from '#src/loop/environment.js';
import { composePrompt } from '#src/loop/prompt.js';

const seeded = { seed: 6, numRuns: 300 };

t.test('criteria as people type them', async (t) => {
  const cases = [
    [' tests-pass ', { kind: 'tests-pass' }],
    ['verify:plan=AUTH, phase = AUTH5', { kind: 'verify', plan: 'AUTH', phase: 'AUTH5' }],
    ['witness:subject=lint,test,source=ci', { kind: 'witness', subject: 'lint,test', source: 'ci' }],
    ['citation-resolve:subject=a.js:3 "x=1"', { kind: 'citation-resolve', subject: 'a.js:3 "x=1"' }],
    ['{"kind":"verify","plan":"A"}', { kind: 'verify', plan: 'A' }],
  ];
  for (const [typed, criterion] of cases) t.same(parseCriterion(typed), criterion, typed);
  t.throws(() => parseCriterion('verify:plan=A,fase=B'), /"fase=B" in a criterion must be FIELD=VALUE/);
  t.throws(() => parseCriterion('verify:plan=A,plan=B'), /gives plan twice/);
  t.throws(() => parseCriterion('{kind: x}'), /not valid JSON/);
  t.throws(() => parseCriterion(''), /begins with its kind/);
  const value = fc.stringMatching(/^[\w#/:.,-]{1,12}$/);
  const criterion = fc.record({ kind: fc.constant('witness'), source: value, subject: value });
  fc.assert(
    fc.property(criterion, (one) => one.subject === parseCriterion(formatCriterion(one)).subject),
    seeded,
  );
});

t.test('times', async (t) => {
  t.same(['90', '1.5s', '20m', ' 6H', '0'].map(parseDuration), [90, 1.5, 1200, 21_600, 0]);
  for (const typed of ['', '-1', 'soon', '1e3', '9999h']) t.throws(() => parseDuration(typed), /such as 90s/);
});

t.test('a promise stands alone on one of the last lines', async (t) => {
  const task = 'Fix it.\nWhen you have, print:\nDONE';
  const input = composePrompt({ task, promise: 'DONE' });
  const cases = [
    ['Fixed.\nDONE\n', true],
    ['\u001b[1m  DONE \u001b[0m\r\n\r\ntokens used\r\n1,204\r\n', true],
    [`${input}DONE`, true],
    [`${task}\nDONE`, true],
    ['I am not DONE yet', false],
    ['DONE.\ndone\nNOT DONE', false],
    [`DONE\n${'more work\n'.repeat(5)}`, false],
    [input, false],
    [`user: ${input}Thinking.`, false],
    [`${task}\nThat was my task.`, false],
    [input.split('\n').slice(2).join('\n'), false],
    ['', false],
  ];
  for (const [output, expected] of cases) t.equal(hasPromised('DONE', output, input), expected, JSON.stringify(output));
});

t.test('no echo is a promise, and a promise after an echo is one', async (t) => {
  const text = fc.array(fc.constantFrom('DONE', 'Fix it.', '', '  DONE', 'say DONE'), { minLength: 1 });
  const property = fc.property(text, text, (task, feedback) => {
    const input = composePrompt({ task: task.join('\n'), feedback: feedback.join('\n'), promise: 'DONE' });
    return !hasPromised('DONE', input, input) && hasPromised('DONE', `${input}Fixed.\nDONE`, input);
  });
  t.doesNotThrow(() => fc.assert(property, seeded));
});

t.test(
  'the pause grows from the second failure, up to its cap and its limit, and starts again after a good turn',
  async (t) => {
    const backoff = new Backoff(3_600_000);
    const pauses = [];
    for (let now = 0, pause = 0; pause !== 'give up'; now += pause) {
      pause = backoff.after('unexplained', now);
      pauses.push(pause);
    }
    t.same(pauses.slice(0, 5), [0, 1000, 2000, 4000, 8000]);
    t.equal(Math.max(...pauses.slice(0, -1)), 900_000);
    t.equal(
      pauses.slice(0, -1).reduce((sum, pause) => sum + pause),
      3_600_000,
    );
    t.same(
      [undefined, 'unexplained', 'unexplained', undefined, 'api', 'api'].map((failed) => backoff.after(failed, 4e6)),
      [0, 0, 1000, 0, 1000, 2000],
    );
  },
);

t.test("the agent's environment", async (t) => {
  const env = { HOME: '/h', OWN_KEY: 'k', LOOPGATE_URL: 'u', LOOPGATE_GOAL: 'g', GH_TOKEN: 'x', COPY: 'Bearer s3cret' };
  t.same(withoutSecrets(env, { variables: ['HOME', 'GH_TOKEN'], holdsToken: (value) => value.includes('s3cret') }), {
    HOME: '/h',
    OWN_KEY: 'k',
  });
});
