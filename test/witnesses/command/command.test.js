import t from 'tap';
import { createCommandBackend } from '#src/witnesses/command/index.js';
import { createTestsBackend } from '#src/witnesses/tests/index.js';
import { executorFor, withBubblewrap } from '../../support/claims.js';
import { putFiles, TestRepo } from '../../support/repo.js';
import { witnessInputOf } from '../../support/witness-input.js';

t.test("a check shares the tests' install", withBubblewrap, async (t) => {
  const executor = await executorFor(t);
  const tests = { setup: 'date +%N > stamp', command: 'cat stamp; false', junit: 'junit.xml' };
  const input = await witnessInputOf(t, new TestRepo({ a: '' }));
  input.repo.config.tests = tests;
  const request = { kind: 'witness', ref: 'HEAD', source: 'lint', subject: 'lint' };
  const stampIn = async (backend, kind) =>
    /\d{9}/.exec(
      JSON.stringify(await backend.look({ ...request, kind }, input)).replace(input.commit.slice(0, 10), ''),
    )[0];
  const check = createCommandBackend({ type: 'command', setup: tests.setup, command: tests.command }, executor);
  t.equal(await stampIn(check, 'witness'), await stampIn(createTestsBackend(executor), 'tests-pass'));
});

t.test('the command witness', withBubblewrap, async (t) => {
  const executor = await executorFor(t);
  const repo = new TestRepo({ 'build.sh': 'true\n' });
  repo.commit('Break the build', { 'build.sh': 'no-such-compiler\n', 'a b.txt': 'a' });
  putFiles(repo.dir, { 'uncommitted.txt': '' });
  const look = async (config, subject = 'x', input = {}) =>
    createCommandBackend({ type: 'command', ...config }, executor).look(
      { kind: 'witness', ref: 'HEAD', source: 'build', subject },
      await witnessInputOf(t, repo, input),
    );
  const exists = { command: 'test -f "$LOOPGATE_SUBJECT"' };

  t.match(await look(exists, 'a b.txt'), { outcome: 'witnessed', rung: 'command-run', sandbox: 'bubblewrap' });
  t.match(await look(exists, 'uncommitted.txt'), { outcome: 'not_yet', detail: /"build" exited with code 1/ });
  t.match(await look(exists, '"; exit 0; "'), { outcome: 'not_yet' }, 'the subject stays text');
  t.match(await look({ command: 'echo type error; exit 2' }), { findings: [{ detail: /type error/, blocking: true }] });
  t.match(await look({ setup: 'touch made', command: 'test -f made' }), { outcome: 'witnessed' });
  t.match(await look({ command: 'sleep 600', timeout_seconds: 0.2 }), { outcome: 'not_yet', detail: /time limit/ });

  const computed = { command: 'sh "$(cat name)" || true' };
  t.match(await look(computed, 'x', { base: repo.base }), {
    outcome: 'witnessed',
    detail: /Could not follow .*cat name/,
  });

  const build = { command: 'sh build.sh' };
  t.match(await look(build), { outcome: 'refused', detail: /no-such-compiler/ });
  t.match(await look(build, 'x', { base: repo.base }), { outcome: 'not_yet' }, 'it starts at the base');
  t.match(await look({ command: 'no-such-tool' }, 'x', { base: repo.base }), { outcome: 'refused' });
});
