import type { Logger } from 'pino';
import type { Work } from '../../changes/work.js';
import { differences, type Layout, type PathTest } from '../../project/trees/layout.js';
import type { Guard, HeldOut } from '../../rules/held-out/files.js';
import { judge } from '../../rules/tests/judge.js';
import { atHead, Trees } from '../../rules/tests/trees.js';
import type { Trial } from '../../rules/tests/trial.js';
import { gitignoreMatcher } from '../../support/globs.js';
import type { Evidence } from '../backend.js';

export interface TestsClaim {
  head: Layout;
  base?: Layout;
  work: Work;
  allowTestChanges: readonly string[];
  heldOut?: HeldOut;
  guards?: readonly Guard[];
  needsProof: boolean;
  log: Logger;
}

/** What the tests show of a claim. It reaches the world only through the trial's `TestCommand`. */
export async function gatherEvidence(trial: Trial, claim: TestsClaim): Promise<Evidence> {
  const { base, head, heldOut } = claim;
  const { config, read, runs } = trial;
  // Sorting the files takes a while, and this run does not wait on it.
  void runs.startAhead(atHead(head));
  const isListed = gitignoreMatcher(claim.allowTestChanges);
  const isReplaced: PathTest = (path) => !!base?.has(path) && !!heldOut?.ofGoal.has(path);
  const isAllowed: PathTest = (path) => isListed(path) || isReplaced(path);
  const trees = base && (await Trees.of({ base, head, config, isAllowed, isRun: runs.command.isTestFile, read }));
  trial.changedFiles = base ? differences(base, head) : [];

  const rejection = await judge(trial, { ...claim, trees, isReplaced });
  const seen = trial.seen.join(' ');
  const forLane = { tests: trial.keys(), passedAtBase: trial.passedAtBase };
  const doubts = trial.doubts.flatMap((group) => group.doubts);
  if (rejection) {
    return { outcome: 'not_yet', ...rejection, findings: [...rejection.findings, ...trial.notes], doubts, ...forLane };
  }
  if (doubts.length === 0) return { outcome: 'witnessed', detail: seen, findings: trial.notes, ...forLane };
  const remedy = [...new Set(trial.doubts.map((group) => group.remedy))].join(' ');
  const detail = trial.doubts[0]?.detail;
  return { outcome: 'not_yet', detail, remedy, findings: trial.notes, doubts, seenBesideDoubts: seen, ...forLane };
}
