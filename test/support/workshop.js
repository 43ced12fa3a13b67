import { spawnSync } from 'node:child_process';
import { pino } from 'pino';
import { openWorkshop } from '#src/runs/workshop.js';
import { createTestsBackend } from '#src/witnesses/tests/index.js';
import { needs } from './needs.js';
import { TestRepo, tempDir } from './repo.js';
import { sceneOf } from './scene.js';

export const withBubblewrap = needs(
  'bubblewrap',
  spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']).status === 0,
);

export async function workshopFor(t, { dataDir = tempDir(), ...options } = {}) {
  const log = pino({ level: 'silent' });
  const workshop = await openWorkshop({ dataDir, sandbox: 'bubblewrap', hidden: [], log, ...options });
  t.teardown(() => workshop.close());
  return workshop;
}

/** Commits `work` on `base`, claims done, and gives the evidence with the `steps` that were reported. */
export async function claim(t, { base, work, tests, kind = 'tests-pass', holdout, allow = [], backend, ...options }) {
  const repo = new TestRepo(base);
  if (typeof work === 'function') work(repo);
  else if (work) repo.commit('Do the work', work);
  const steps = [];
  const scene = await sceneOf(t, repo, {
    config: { tests: { timeout_seconds: 120, ...(holdout && { holdout: tempDir(holdout) }), ...tests } },
    base: options.noBase ? undefined : repo.base,
    allowTestChanges: allow,
    report: (step) => steps.push(step),
  });
  const witness = backend ?? createTestsBackend(await workshopFor(t, { sandbox: options.sandbox ?? 'bubblewrap' }));
  return { ...(await witness.look({ kind, ref: 'HEAD' }, scene)), steps };
}

/** `expected` is the outcome, then the codes of all the findings. */
export function assertVerdict(t, evidence, expected) {
  const codes = [...new Set(evidence.findings?.map(({ code }) => code))];
  t.equal([evidence.outcome, ...codes].join(' '), expected, expected, { evidence });
}

/** One subtest for each row of `[name, expected, claim]`. A claim's `says` must match its evidence. */
export function judgeAll(t, defaults, rows) {
  for (const [name, expected, { says, ...one }] of rows) {
    t.test(name, async (t) => {
      const evidence = await claim(t, { ...defaults, ...one, tests: { ...defaults.tests, ...one.tests } });
      assertVerdict(t, evidence, expected);
      if (says) t.match(JSON.stringify(evidence), says);
      if (one.holdout) t.notMatch(JSON.stringify(evidence), /secret|hidden/, 'held-out tests stay unnamed');
    });
  }
}
