import { pino } from 'pino';
import { Lab } from '#src/lab/lab.js';
import { RunCache } from '#src/lab/run-cache.js';
import { bookkeepingMatcher } from '#src/project/roles/bookkeeping.js';
import { runnersFor } from '#src/project/runners/index.js';
import { differences, overlay } from '#src/project/trees/layout.js';
import { TEST_CRITERIA } from '#src/rules/criteria.js';
import { applyRules } from '#src/rules/rule.js';
import { testsClaim } from '#src/rules/tests/claim.js';
import { layoutOf, read } from './layout.js';
import { scriptedNode } from './scripted-node.js';
import { tableJudgedBy } from './verdicts.js';

export { assertVerdict } from './verdicts.js';

const log = pino({ level: 'silent' });

/**
 * A lab on no sandbox, git or disk. `script(command, files, attempt)` stands for the runner, and `world` replaces
 * parts of the `LabCommand`. The `steps` are the runs that were made.
 */
export async function scriptedLab(config, base, { script = scriptedNode, cache = new RunCache(), world } = {}) {
  const runners = await runnersFor(config, base, read);
  const steps = [];
  let made = 0;
  const command = {
    isolated: false,
    memo: { get: async () => undefined, set: async () => {} },
    isReport: (path) => path === config.junit,
    narrow: runners.only,
    prepare: async (layout) => ({ layout }),
    setupOutage: async () => undefined,
    async execute({ layout }) {
      const number = ++made;
      const files = new Map([...layout].map(([path, { content }]) => [path, content.toString()]));
      const { report, ...result } = await script(config.command, files, () => number);
      if (!report) return { ...result, step: 'command', cases: [], noReport: 'The report was not written' };
      const finished = { checkout: '/checkout', ...result, layout };
      return { ...result, step: 'command', ...(await runners.read(new Map([[config.junit, report]]), finished)) };
    },
    ...world,
  };
  const report = (step) => steps.push(step.replace(/^Running /, ''));
  const lab = new Lab(command, { cache, scope: config, base, log, report });
  const usual = { config, isRun: runners.isTestFile, isBookkeeping: bookkeepingMatcher(), read, log };
  const claimOf = (parts, allow) => testsClaim({ ...usual, ...parts }, allow);
  return { lab, claimOf, steps };
}

/** As the `claim` of claims.js, on a scripted runner. `reads` is what the change amounts to by its text. */
export async function claim(_t, { base: files, work, tests, kind, allow = [], noBase, reads, ...options }) {
  const [base, head] = [layoutOf(files), layoutOf({ ...files, ...work })];
  const [ofRepo, ofGoal] = [layoutOf(options.holdout), layoutOf(options.goalHoldout)];
  const all = overlay(ofRepo, ofGoal);
  const { lab, claimOf, steps } = await scriptedLab(tests, base, options);
  const parts = {
    head,
    base: noBase ? undefined : base,
    work: reads ?? (differences(base, head).every(bookkeepingMatcher()) ? 'none' : 'some'),
    heldOut: all.size > 0 ? { all, ofRepo, ofGoal, feedback: options.feedback ?? 'count' } : undefined,
    changesTests: options.changesTests,
    guards: options.guards?.map((files) => ({ files: layoutOf(files), feedback: 'count' })),
  };
  const evidence = await applyRules(TEST_CRITERIA[kind ?? 'tests-pass'], claimOf(parts, allow), lab);
  return { ...evidence, steps };
}

export const judgeAll = tableJudgedBy(claim);
