import { pino } from 'pino';
import { bookkeepingMatcher } from '#src/project/roles/bookkeeping.js';
import { runnersFor } from '#src/project/runners/index.js';
import { differences, overlay } from '#src/project/trees/layout.js';
import { RunCache } from '#src/rules/tests/run-cache.js';
import { TestRuns } from '#src/rules/tests/test-runs.js';
import { Trial } from '#src/rules/tests/trial.js';
import { gatherEvidence } from '#src/witnesses/tests/evidence.js';
import { layoutOf, read } from './layout.js';
import { scriptedNode } from './scripted-node.js';
import { tableJudgedBy } from './verdicts.js';

export { assertVerdict } from './verdicts.js';

const log = pino({ level: 'silent' });

/**
 * A trial on no sandbox, git or disk. `script(command, files, attempt)` stands for the runner, and `world` replaces
 * parts of the `TestCommand`. The `steps` are the runs that were made.
 */
export async function scriptedTrial(config, base, { script = scriptedNode, cache = new RunCache(), world } = {}) {
  const runners = await runnersFor(config, base, read);
  const steps = [];
  let made = 0;
  const command = {
    isolated: false,
    memo: { get: async () => undefined, set: async () => {} },
    read,
    isReport: (path) => path === config.junit,
    isTestFile: runners.isTestFile,
    only: runners.only,
    prepare: async (layout) => ({ layout }),
    setupOutage: async () => undefined,
    async execute({ layout }, invocation) {
      const number = ++made;
      const files = new Map([...layout].map(([path, { content }]) => [path, content.toString()]));
      const { report, ...result } = await script(invocation.command ?? config.command, files, () => number);
      if (!report) return { ...result, step: 'command', cases: [], noReport: 'The report was not written' };
      const finished = { checkout: '/checkout', output: result.output, layout };
      return { ...result, step: 'command', ...(await runners.read(new Map([[config.junit, report]]), finished)) };
    },
    ...world,
  };
  const report = (step) => steps.push(step.replace(/^Running /, ''));
  return { trial: new Trial(new TestRuns(command, { cache, scope: config, report }), config), steps };
}

/** As the `claim` of claims.js, on a scripted runner. `reads` is what the change amounts to by its text. */
export async function claim(_t, { base: files, work, tests, kind, allow = [], noBase, reads, ...options }) {
  const [base, head] = [layoutOf(files), layoutOf({ ...files, ...work })];
  const [ofRepo, ofGoal] = [layoutOf(options.holdout), layoutOf(options.goalHoldout)];
  const all = overlay(ofRepo, ofGoal);
  const { trial, steps } = await scriptedTrial(tests, base, options);
  const evidence = await gatherEvidence(trial, {
    head,
    base: noBase ? undefined : base,
    work: reads ?? (differences(base, head).every(bookkeepingMatcher()) ? 'none' : 'some'),
    allowTestChanges: allow,
    heldOut: all.size > 0 ? { all, ofRepo, ofGoal, feedback: options.feedback ?? 'count' } : undefined,
    needsProof: kind === 'red-green',
    log,
  });
  return { ...evidence, steps };
}

export const judgeAll = tableJudgedBy(claim);
