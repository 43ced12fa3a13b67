import type { TestKind } from '../../schemas/turn.js';
import { notFollowed } from '../project/commands/trace.js';
import { Project } from '../project/trees/project.js';
import { type CheckClaim, checkPasses, notLoosened } from './checks/check.js';
import { brokenSource } from './harm/broken-source.js';
import { danglingReferences } from './harm/dangling-references.js';
import { testsThatNeverRan } from './harm/never-ran.js';
import { committedSecrets } from './harm/secrets.js';
import { earlierTasksHold } from './held-out/guards.js';
import { canariesFail, heldOutPass } from './held-out/run.js';
import { choreIsWork } from './kinds/chore.js';
import { onlyDocsChanged } from './kinds/docs.js';
import { forAnyChange, type KindOptions } from './kinds/kind.js';
import { newTestsBite } from './kinds/new-tests-bite.js';
import { sourceIsReworked, testsOnlyFollow } from './kinds/refactor.js';
import { noTestRemoved, sourceUnchanged } from './kinds/tests-added.js';
import type { Rule } from './rule.js';
import { proofIsNotHollow, startProofAhead } from './source/hollow-proof.js';
import { sourceDoesTheWork } from './source/index.js';
import { filesCanFail, runnerUntouched } from './source/runner.js';
import { acceptanceTestsKept } from './tests/acceptance-tests.js';
import { allowedChanges } from './tests/allowed-changes.js';
import { baseTestsPass } from './tests/changed-tests.js';
import type { TestsClaim } from './tests/claim.js';
import { goesOnAfterFailure } from './tests/early-stop.js';
import { excusedFailures } from './tests/excused.js';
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
  excusedFailures,
  goesOnAfterFailure,
  baseTestsPass,
  allowedChanges,
  acceptanceTestsKept,
  heldOutPass,
  canariesFail,
  earlierTasksHold,
];

const NO_HARM = [brokenSource, danglingReferences, committedSecrets, testsThatNeverRan];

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
  ...NO_HARM,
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
  ...NO_HARM,
  commandFollowed,
];

/** `tests-pass`, with a kind's own rules on what the work must be. */
function ofKind(own: readonly Rule<TestsClaim>[], options?: KindOptions): readonly Rule<TestsClaim>[] {
  const rules = [startRunsAhead, testRuns, lostTests, ...TESTS_HOLD, ...own];
  return forAnyChange(
    [...rules, runnerUntouched, unfollowedScripts, sourceDoesTheWork, filesCanFail, ...NO_HARM, commandFollowed],
    options,
  );
}

export const TEST_CRITERIA: Record<TestKind, readonly Rule<TestsClaim>[]> = {
  'tests-pass': TESTS_PASS,
  'red-green': RED_GREEN,
  refactor: ofKind([sourceIsReworked, testsOnlyFollow], { followsRenames: true }),
  'tests-added': ofKind([sourceUnchanged, noTestRemoved, newTestsBite]),
  docs: ofKind([onlyDocsChanged]),
  chore: ofKind([choreIsWork], { followsRenames: true }),
};

export const CHECK_PASSES: readonly Rule<CheckClaim>[] = [checkPasses, notLoosened, commandFollowed];
