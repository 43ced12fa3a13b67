import { notFollowed } from '../project/commands/trace.js';
import { Project } from '../project/trees/project.js';
import { type CheckClaim, checkPasses, notLoosened } from './checks/check.js';
import { earlierTasksHold } from './held-out/guards.js';
import { canariesFail, heldOutPass } from './held-out/run.js';
import type { Rule } from './rule.js';
import { proofIsNotHollow, startProofAhead } from './source/hollow-proof.js';
import { sourceDoesTheWork } from './source/index.js';
import { filesCanFail, runnerUntouched } from './source/runner.js';
import { allowedChanges } from './tests/allowed-changes.js';
import { baseTestsPass } from './tests/changed-tests.js';
import type { TestsClaim } from './tests/claim.js';
import { goesOnAfterFailure } from './tests/early-stop.js';
import { baseWasGreen, greenHead, lostTests, someWork } from './tests/green-head.js';
import { startRunsAhead, testRuns } from './tests/old-tests.js';
import { hasProof } from './tests/red-green.js';
import { unfollowedScripts } from './tests/unfollowed-scripts.js';

/** Behind a step that cannot be followed, only the usual scripts are guarded, and the summary must say so. */
const commandFollowed: Rule = async ({ base, command, read }) => ({
  seen: base && (await notFollowed(command, Project.of(base, read))),
});

const TESTS_HOLD = [
  someWork,
  greenHead,
  goesOnAfterFailure,
  baseTestsPass,
  allowedChanges,
  heldOutPass,
  canariesFail,
  earlierTasksHold,
];

export const TESTS_PASS: readonly Rule<TestsClaim>[] = [
  startRunsAhead,
  testRuns,
  lostTests,
  baseWasGreen,
  ...TESTS_HOLD,
  runnerUntouched,
  unfollowedScripts,
  sourceDoesTheWork,
  filesCanFail,
  commandFollowed,
];

export const RED_GREEN: readonly Rule<TestsClaim>[] = [
  startRunsAhead,
  startProofAhead,
  testRuns,
  lostTests,
  ...TESTS_HOLD,
  hasProof,
  runnerUntouched,
  unfollowedScripts,
  sourceDoesTheWork,
  proofIsNotHollow,
  filesCanFail,
  commandFollowed,
];

export const CHECK_PASSES: readonly Rule<CheckClaim>[] = [checkPasses, notLoosened, commandFollowed];
