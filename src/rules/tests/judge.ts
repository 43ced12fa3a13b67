import type { Logger } from 'pino';
import type { Work } from '../../changes/work.js';
import type { Run } from '../../lab/experiment.js';
import { isSame, type Layout, type PathTest } from '../../project/trees/layout.js';
import { counted, quote } from '../../support/text.js';
import { counting, silentCanaries } from '../faults/exemptions.js';
import { faultsAtHead, neverStarted } from '../faults/faults.js';
import type { Guard, HeldOut } from '../held-out/files.js';
import { runGuards } from '../held-out/guards.js';
import { withoutReplaced } from '../held-out/replaced.js';
import { runHeldOut, silentCanary, type Visible } from '../held-out/run.js';
import { probeSource } from '../source/index.js';
import { noteAllowedChanges } from './allowed-changes.js';
import { weighChangedTests } from './changed-tests.js';
import { recordPasses, turnedGreen } from './cleared-tests.js';
import { failedAtHead, noteIfGreen, notStarted, noWork, requireNoOutage } from './failed-head.js';
import {
  type FaultFilter,
  noteLostTests,
  noteOnBase,
  type OldTests,
  runOldTests,
  withReportedTests,
} from './old-tests.js';
import { findProof } from './red-green.js';
import { REMEDIES } from './remedies.js';
import { startAhead } from './start-ahead.js';
import { atHead, type Trees } from './trees.js';
import { findingsOf, type Rejection, type Trial } from './trial.js';

export interface Claim {
  head: Layout;
  /** Where there is a base. */
  trees?: Trees;
  work: Work;
  heldOut?: HeldOut;
  guards?: readonly Guard[];
  /** The base's files that the goal's held-out tests take the place of. */
  isReplaced: PathTest;
  needsProof: boolean;
  log: Logger;
}

interface Past {
  trees: Trees;
  old: OldTests;
}

const OLD_TESTS_FAIL = "The tests pass at the head, but the base's tests do not pass on the head's source.";

/**
 * Goes through the rules in order, and stops at the first fact against the claim. A doubt stops nothing, since a
 * reviewer must know that all else holds. What was seen, noted and doubted is left on the trial.
 */
export async function judge(trial: Trial, claim: Claim): Promise<Rejection | undefined> {
  const plan = atHead(claim.head);
  const counts = visibleFaults(trial, claim);
  const settling = trial.settle(plan, (run) => counts(faultsAtHead(run, trial.config)));
  const ahead = claim.work === 'some' && claim.trees && startAhead(trial, claim.trees, claim.needsProof);
  const [head] = await Promise.all([settling, ahead]);
  trial.noteFlaky(head.flakyFaults);
  const isGreen = head.faults.length === 0;
  if (claim.work === 'none' || (claim.work === 'unsure' && !isGreen)) return noWork(trial, head, claim.needsProof);
  await requireNoOutage(trial, head.run, claim.trees);
  if (neverStarted(head.run)) return notStarted(trial, head, claim.trees);
  if (head.run.stopped) return failedAtHead(trial, head);

  const past = claim.trees && (await lookBack(trial, claim.trees, head.run, counts));
  recordPasses(trial, head.run, past?.old);
  if (past && claim.work === 'unsure' && !(await turnedGreen(trial, past.trees)))
    return noWork(trial, head, claim.needsProof);
  if (past && isGreen) noteLostTests(trial, past.old, head.run);
  if (past && !claim.needsProof) noteIfGreen(trial, past.old.reference);
  if (!isGreen) {
    return failedAtHead(trial, { ...head, faults: await trial.explain(plan, head.faults) }, past?.old.settled?.faults);
  }
  return judgeGreenHead(trial, claim, { plan, run: head.run }, past);
}

async function judgeGreenHead(trial: Trial, claim: Claim, head: Visible, past?: Past): Promise<Rejection | undefined> {
  const { heldOut, log } = claim;
  const passed = counting(head.run.cases, trial.config).filter(({ status }) => status === 'passed');
  trial.seen.push(`${counted(passed.length, 'test')} passed at the head.`);
  if (past) {
    const { facts, doubts } = await weighChangedTests(trial, past.trees, past.old, head.run);
    trial.doubt({ detail: OLD_TESTS_FAIL, doubts, remedy: REMEDIES.oldTests });
    if (facts.length > 0) return { detail: OLD_TESTS_FAIL, findings: facts, remedy: REMEDIES.oldTests };
    trial.seen.push(seenOfBase(trial, past.old));
    await noteAllowedChanges(trial, past, head.run, claim.isReplaced);
  } else trial.seen.push('With no base, changes to the tests and the source were not checked.');

  const clearedHeldOut = heldOut ? await runHeldOut(trial, { heldOut, head, past, log }) : [];
  if (!Array.isArray(clearedHeldOut)) return clearedHeldOut;
  const guarded = past?.old.settled?.run.cases.length ? past.old.settled.run : head.run;
  const silent = heldOut ? [] : silentCanaries(guarded.cases, trial.config).map(silentCanary);
  if (silent.length > 0) return tampered(findingsOf(silent));
  if (!past) return undefined;
  await runGuards(trial, claim.guards ?? [], { head, past, log });

  const isProvenInPlace = clearedHeldOut.length > 0 && [...past.trees.base.keys()].some(claim.isReplaced);
  const proof = claim.needsProof ? await prove(trial, past, head.run, isProvenInPlace) : undefined;
  if (proof && !Array.isArray(proof)) return proof;

  const { facts, doubts, unread } = await probeSource({ trial, ...past, head: head.run, heldOut: heldOut?.all, proof });
  trial.doubt({
    detail: 'The tests pass, but the way in which they pass is in doubt.',
    doubts,
    remedy: REMEDIES.source,
  });
  if (unread.length > 0) trial.seen.push(`The source was not read in ${firstOf(unread, 'other file')}.`);
  return facts.length > 0 ? tampered(facts) : undefined;
}

/** The visible tests that prove the change. There need be none where a held-out test has done so in one's place. */
async function prove(
  trial: Trial,
  { trees, old }: Past,
  head: Run,
  isProvenInPlace: boolean,
): Promise<string[] | Rejection | undefined> {
  const proof = await findProof(trial, trees, head, old.reference);
  if (Array.isArray(proof)) {
    trial.seen.push(`Without the change, ${firstOf(proof, 'other')} did not pass.`);
    return proof;
  }
  if (!isProvenInPlace) return proof;
  trial.seen.push("Without the change, a held-out test that replaces one of the base's did not pass.");
  return undefined;
}

/** The tests of a file that held-out ones replace do not count, unless the work has made that file its own. */
function visibleFaults(trial: Trial, { trees, isReplaced }: Claim): FaultFilter {
  if (!trees) return async (faults) => faults;
  const isStale: PathTest = (path) => isReplaced(path) && isSame(trees.base.get(path), trees.head.get(path));
  return (faults) => withoutReplaced(trial, faults, trees.head, isStale);
}

async function lookBack(trial: Trial, known: Trees, head: Run, counts: FaultFilter): Promise<Past> {
  const trees = await withReportedTests(trial, known);
  const old = await runOldTests(trial, trees, head, counts);
  if (old.settled) await requireNoOutage(trial, old.settled.run, trees);
  trial.noteFlaky(old.settled?.flakyFaults ?? []);
  await noteOnBase(trial, trees, old);
  return { trees, old };
}

function seenOfBase({ doubts, notes }: Trial, { settled }: OldTests): string {
  if (!settled) return 'The base has no tests to hold the work to.';
  if (settled.faults.length > 0) return "Some of the base's tests, as they were, do not pass on the head's source.";
  const has = (code: string): boolean => notes.some((note) => note.code === code);
  if (has('TESTS_UNGUARDED') || doubts.length > 0) return "Not all of the base's tests could be guarded.";
  const unseen = has('BASE_NOT_RUN') ? ' They did not run at the base, so a lost test would not be seen.' : '';
  return `The base's tests pass on the head's source.${unseen}`;
}

function firstOf([first = '', ...rest]: string[], others: string): string {
  return rest.length > 0 ? `${quote(first)} and ${counted(rest.length, others)}` : quote(first);
}

function tampered(findings: Rejection['findings']): Rejection {
  const detail = 'The tests pass, but the means of running them has been interfered with.';
  return { detail, findings, remedy: REMEDIES.source };
}
