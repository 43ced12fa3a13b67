import fc from 'fast-check';
import t from 'tap';
import { createGithubChecksBackend } from '#src/witnesses/github-checks/index.js';
import { judgeChecks } from '#src/witnesses/github-checks/judge.js';
import { mockGithub } from '../support/github.js';

const commit = 'c0ffee'.padEnd(40, '0');
const scene = { commit, signal: new AbortController().signal };
const github = await mockGithub(t, { commit });
const PENDING = ['queued', 'in_progress', 'waiting', 'requested', 'pending'];

let lastId = 0;
const run = (name, state, suite = 1) => ({
  id: ++lastId,
  name,
  ...(PENDING.includes(state) ? { status: state, conclusion: null } : { status: 'completed', conclusion: state }),
  output: { title: null },
  app: { id: 15368 },
  check_suite: { id: suite },
});
const status = (context, state) => ({ context, state, description: null, target_url: null });

function look(checks, subject, backend = createGithubChecksBackend(github.access)) {
  Object.assign(github, { runs: checks.filter((c) => c.name), statuses: checks.filter((c) => c.context) });
  return backend.look({ kind: 'witness', ref: 'HEAD', subject }, scene);
}
const verdictOf = ({ outcome, reason, retryable }) => `${reason ?? outcome}${retryable ? ', retryable' : ''}`;

t.test('verdicts', async (t) => {
  const good = run('build', 'success');
  const matrix = [run('test (linux, 20)', 'success'), run('test (linux, 22)', 'failure'), good];
  const cases = [
    ['runs alone', [good, run('docs', 'skipped'), run('size', 'neutral')], '*', 'CHECKS_PASSED'],
    ['statuses alone', [status('ci/jenkins', 'success')], 'ALL', 'CHECKS_PASSED'],
    ['no subject', [good], undefined, 'CHECKS_PASSED'],
    ['no checks', [], 'all', 'CHECKS_MISSING, retryable'],
    ['nothing succeeded', [run('a', 'skipped'), run('b', 'neutral')], 'all', 'CHECKS_SKIPPED'],
    ...['failure', 'cancelled', 'timed_out', 'action_required', 'stale', 'startup_failure'].map((state) => [
      state,
      [good, run('x', state)],
      'all',
      'CHECKS_FAILED',
    ]),
    ...PENDING.map((state) => [state, [good, run('x', state)], 'all', 'CHECKS_PENDING, retryable']),
    ['a status in error', [good, status('build', 'error')], 'build', 'CHECKS_FAILED'],
    ['a pending status', [good, status('x', 'pending')], 'all', 'CHECKS_PENDING, retryable'],
    ['a failure does not wait', [run('a', 'failure'), run('b', 'queued')], 'all', 'CHECKS_FAILED'],
    ['completed with no conclusion', [good, run('x', null)], 'all', 'refused'],
    ['only named checks count', [...matrix, run('slow', 'queued')], 'build, test (linux, 20)', 'CHECKS_PASSED'],
    ['a pattern', matrix, 'test (*)', 'CHECKS_FAILED'],
    ['a name with a comma', [run('Build, then test', 'success')], 'Build, then test', 'CHECKS_PASSED'],
    ['a required check is missing', [good], 'build,deploy', 'CHECKS_MISSING, retryable'],
    ['a required check was skipped', [good, run('test', 'skipped')], 'build,test', 'CHECKS_SKIPPED'],
    ['a re-run that passed', [run('a', 'failure'), run('a', 'success')].reverse(), 'a', 'CHECKS_PASSED'],
    ['a re-run that failed', [run('a', 'success'), run('a', 'failure')], 'a', 'CHECKS_FAILED'],
    ['another workflow hides no failure', [run('a', 'failure', 1), run('a', 'success', 2)], 'a', 'CHECKS_FAILED'],
    ['a later run replaces a cancelled one', [run('a', 'cancelled', 1), run('a', 'success', 2)], 'a', 'CHECKS_PASSED'],
    ['a skipped one does not', [good, run('a', 'cancelled', 1), run('a', 'skipped', 2)], 'all', 'CHECKS_FAILED'],
  ];
  for (const [name, checks, subject, expected] of cases)
    t.equal(verdictOf(await look(checks, subject)), expected, name);
});

t.test('says what failed, and what a lane may count as cleared', async (t) => {
  const failed = { ...run('test', 'failure'), output: { title: '2 tests\nfailed' }, html_url: 'https://ci.example/7' };
  t.has(await look([run('lint', 'failure'), failed, run('build', 'success')], 'test, build'), {
    outcome: 'not_yet',
    rung: 'ci-checks',
    detail: '1 check failed: "test".',
    findings: [
      { subject: 'test', detail: 'It ended as failure. 2 tests failed https://ci.example/7', blocking: true },
      { subject: 'lint', blocking: false },
    ],
    tests: { failing: ['check:test'], passing: ['check:build'] },
  });
});

t.test('finds a failure on the last page of either list', async (t) => {
  const names = Array.from({ length: 230 }, (_, index) => `job ${index}`);
  for (const make of [run, status]) {
    const green = names.map((name) => make(name, 'success'));
    t.match((await look(green)).detail, /^230 checks succeeded: .* and 225 more\.$/);
    t.equal((await look([...green, make('last', 'failure')])).detail, '1 check failed: "last".');
  }
});

t.test('gives no verdict on part of the list', async (t) => {
  t.teardown(() => delete github.intercept);
  github.intercept = (_call, answer) => ({ body: { ...answer().body, total_count: 2 } });
  await t.rejects(look([run('a', 'success')]), { message: /fewer checks/, retryable: true });
});

t.test('stops waiting for checks that never start', async (t) => {
  const backend = createGithubChecksBackend(github.access);
  t.equal(verdictOf(await look([], 'all', backend)), 'CHECKS_MISSING, retryable');
  const later = Date.now() + 121_000;
  t.capture(Date, 'now', () => later);
  t.equal(verdictOf(await look([], 'all', backend)), 'CHECKS_MISSING');
  t.equal(verdictOf(await look([run('build', 'queued')], 'deploy', backend)), 'CHECKS_MISSING, retryable');
});

t.test("an unpushed commit is the agent's to fix; a wrong repository is not", async (t) => {
  const unpushed = await createGithubChecksBackend(github.access).look({}, { ...scene, commit: 'f'.repeat(40) });
  t.has(unpushed, { outcome: 'not_yet', reason: 'NOT_PUSHED', remedy: 'Push the commit, so that CI can run on it.' });
  const elsewhere = createGithubChecksBackend({ ...github.access, repository: 'acme/typo' });
  await t.rejects(look([], 'all', elsewhere), /HTTP 404: Not Found \(check the repository/);
});

t.test('passes exactly when all ended well and one succeeded', async (t) => {
  const well = ['success', 'skipped', 'neutral'];
  const check = fc.record({ name: fc.string(), state: fc.constantFrom(...well, 'failure', 'queued', 'new') });
  const holds = (checks) =>
    (judgeChecks(checks, [], true).outcome === 'witnessed') ===
    (checks.every(({ state }) => well.includes(state)) && checks.some(({ state }) => state === 'success'));
  t.doesNotThrow(() => fc.assert(fc.property(fc.array(check, { maxLength: 4 }), holds), { seed: 1, numRuns: 500 }));
});
