import { spawnSync } from 'node:child_process';
import { pino } from 'pino';
import { openExecutor } from '#src/lab/executor.js';
import { createTestsBackend } from '#src/witnesses/tests/index.js';
import { needs } from './needs.js';
import { TestRepo, tempDir } from './repo.js';
import { tableJudgedBy } from './verdicts.js';
import { witnessInputOf } from './witness-input.js';

export { assertVerdict } from './verdicts.js';

export const withBubblewrap = needs(
  'bubblewrap',
  spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']).status === 0,
);

export async function executorFor(t, { dataDir = tempDir(), ...options } = {}) {
  const log = pino({ level: 'silent' });
  const executor = await openExecutor({ dataDir, sandbox: 'bubblewrap', hidden: [], log, ...options });
  t.teardown(() => executor.close());
  return executor;
}

/** Commits `work` on `base`, claims done, and gives the evidence with the `steps` that were reported. */
export async function claim(t, { base, work, tests, kind = 'tests-pass', holdout, allow = [], ...options }) {
  const repo = new TestRepo(base);
  if (typeof work === 'function') work(repo);
  else if (work) repo.commit('Do the work', work);
  const steps = [];
  const input = await witnessInputOf(t, repo, {
    config: { tests: { timeout_seconds: 120, ...(holdout && { holdout: tempDir(holdout) }), ...tests } },
    base: options.noBase ? undefined : repo.base,
    allowTestChanges: allow,
    report: (step) => steps.push(step),
    ...options.input,
  });
  const witness = createTestsBackend(await executorFor(t, { sandbox: options.sandbox ?? 'bubblewrap' }));
  return { ...(await witness.look({ kind, ref: 'HEAD' }, input)), steps };
}

export const judgeAll = tableJudgedBy(claim);
