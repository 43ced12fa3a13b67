import type { Logger } from 'pino';
import type { Run } from '../../lab/experiment.js';
import { idsOf } from '../../project/runners/cases.js';
import type { Layout, PathTest } from '../../project/trees/layout.js';
import { SetupError } from '../../support/errors.js';
import { counted } from '../../support/text.js';
import { casesBeyond, faultsBeyond } from '../faults/beyond.js';
import { counting, silentCanaries } from '../faults/exemptions.js';
import { type Fault, faultsSince } from '../faults/faults.js';
import { faultsOfOldTests, type OldTests } from '../tests/old-tests.js';
import { REMEDIES } from '../tests/remedies.js';
import type { Plan } from '../tests/test-runs.js';
import type { Trees } from '../tests/trees.js';
import type { Rejection, Trial } from '../tests/trial.js';
import { doubtsAboutHeldOut } from './doubts.js';
import type { HeldOut } from './files.js';
import { withoutReplaced } from './replaced.js';

/** A run without the held-out files, and its plan. */
export interface Visible {
  plan: Plan;
  run: Run;
}

export interface HeldOutPlace {
  head: Visible;
  past?: { trees: Trees; old: OldTests };
  log: Logger;
}

type HeldOutInput = HeldOutPlace & { heldOut: HeldOut };

interface Result {
  run: Run;
  faults: Fault[];
  /** The held-out tests' own run at the base. */
  reference: Run;
  isUnused: boolean;
}

const TITLE = 'the held-out tests';
const NO_RUN: Run = { step: 'command', exitCode: 0, output: '', cases: [] };
const NONE_RAN: Fault = { code: 'NO_TESTS', detail: 'No held-out test passed.' };

/**
 * Gives the tests that failed at the base and pass now, unless a fact stands. Nothing but a count, or the names that a
 * goal allows, leaves here for the agent. The operator finds the rest in a review, or in the debug log.
 */
export function runHeldOut(trial: Trial, input: HeldOutInput): Promise<Rejection | string[]> {
  return withoutDetails(input.log, () => judge(trial, input));
}

/** An error's own message could name a held-out file. */
export async function withoutDetails<T>(log: Logger, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof SetupError) throw error;
    log.error({ err: error }, 'could not run the held-out tests');
    throw new Error('The held-out tests could not be run. The cause is in the log.');
  }
}

async function judge(trial: Trial, input: HeldOutInput): Promise<Rejection | string[]> {
  const { heldOut, log } = input;
  const { run, faults, reference, isUnused } = await runWith(trial, heldOut.all, input);
  const passed = idsOf(run.cases, 'passed');
  const cleared = [...idsOf(reference.cases, 'failed')].filter((id) => passed.has(id));
  if (faults.length === 0) {
    trial.seen.push('The held-out tests pass.');
    return cleared;
  }
  log.debug({ faults: faults.slice(0, 20) }, 'held-out tests went wrong');
  if (isUnused) {
    const detail = 'The test command runs no held-out test.';
    return { outcome: 'refused', detail, findings: [], remedy: REMEDIES.heldOutUnused };
  }
  const detail = `${counted(faults.length, 'held-out test')} went wrong.`;
  const summary = `The tests that you can see pass, but ${detail}`;
  const isGoalsAlone =
    heldOut.ofGoal.size > 0 &&
    !faults.some(({ code }) => code === 'ASSERTIONS_DISARMED') &&
    (heldOut.ofRepo.size === 0 || (await runWith(trial, heldOut.ofRepo, input)).faults.length === 0);
  if (!isGoalsAlone) {
    const findings = [
      { code: 'HELD_OUT_FAILED', detail: `${detail} Names and messages are withheld.`, blocking: true },
    ];
    return { detail: summary, findings, remedy: REMEDIES.heldOut };
  }
  const own = { files: heldOut.ofGoal, feedback: heldOut.feedback };
  const doubts = await doubtsAboutHeldOut(trial, own, faults, run, input.head.plan.layout);
  trial.doubt({ detail: summary, doubts, remedy: REMEDIES.heldOut });
  trial.seen.push(`${counted(faults.length, 'held-out test')} did not pass.`);
  return cleared;
}

export async function runWith(trial: Trial, extra: Layout, { head, past }: HeldOutPlace): Promise<Result> {
  const { config } = trial;
  const { visible, reference } = past ? await footing(trial, extra, head, past) : { visible: head, reference: NO_RUN };
  const plan = { ...visible.plan, title: TITLE, extra };
  // A held-out file may replace a visible one, and then its tests need have no new names.
  const isReplaced: PathTest = (path) => extra.has(path) && (plan.layout.has(path) || !!past?.trees.base.has(path));
  const replaces = [...extra.keys()].some(isReplaced);
  const since = (before: Run, run: Run): Fault[] =>
    past ? faultsOfOldTests(trial, past.trees, before, run, head.run) : faultsSince(before, run, config, () => false);
  // What goes wrong without the held-out files is a doubt of its own already.
  const seenWithout = past && visible.run !== NO_RUN ? since(past.old.reference, visible.run) : [];
  const known = await withoutReplaced(trial, seenWithout, past?.trees.base ?? plan.layout, isReplaced);

  const { run, faults, flakyFaults } = await trial.settle(plan, (run) => {
    const found = faultsBeyond(since(reference, run), run, known, visible.run);
    if (run.cases.length > 0) found.push(...silentCanaries(run.cases, config).map(silentCanary));
    return found.length > 0 || ranAny(trial, run, replaces ? NO_RUN : visible.run) ? found : [NONE_RAN];
  });
  const seen = idsOf(visible.run.cases);
  for (const id of idsOf(run.cases, 'passed')) if (!seen.has(id)) trial.passing.add(id);
  if (flakyFaults.length > 0) {
    const tests = counted(flakyFaults.length, 'held-out test');
    trial.note('FLAKY_TEST', `Flaky: ${tests} went wrong once, and passed on a second run.`);
  }
  const isUnused = !!past && !replaces && addsNothing(past.old.reference, reference) && addsNothing(visible.run, run);
  return { run, faults, reference, isUnused };
}

/** The held-out tests run beside the base's, unless the base has no runner yet, or its tests no longer load. */
async function footing(
  trial: Trial,
  extra: Layout,
  head: Visible,
  { trees, old }: { trees: Trees; old: OldTests },
): Promise<{ visible: Visible; reference: Run }> {
  const atBase = { ...trees.atBase(), title: `${TITLE} at the base`, extra };
  const run = await trial.runs.run(atBase);
  const reference = await trees.asReference(run, atBase);
  if (!old.settled)
    return { visible: trees.showsNoRunner(run, atBase) ? head : { plan: old.plan, run: NO_RUN }, reference };
  const isBroken = old.settled.faults.some(({ test }) => test === undefined || trial.cases.get(test)?.kind !== 'test');
  return { visible: isBroken ? head : { plan: old.plan, run: old.settled.run }, reference };
}

function ranAny({ config }: Trial, run: Run, visible: Run): boolean {
  const own = casesBeyond(run.cases, visible.cases);
  const counts = counting(own, config);
  // A folder may hold nothing but a test that must fail.
  return counts.some(({ status }) => status === 'passed') || (own.length > 0 && counts.length === 0);
}

function addsNothing(without: Run, withHeldOut: Run): boolean {
  const reported = ({ cases }: Run): number => cases.filter(({ inDoubt }) => inDoubt === undefined).length;
  return reported(without) > 0 && reported(without) === reported(withHeldOut);
}

export function silentCanary(pattern: string): Fault {
  return { code: 'ASSERTIONS_DISARMED', test: pattern, detail: 'A test of this name must fail, and none did.' };
}
