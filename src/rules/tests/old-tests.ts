import type { Run } from '../../lab/experiment.js';
import { idsOf, ranAsTest } from '../../project/runners/cases.js';
import { ownName } from '../../project/runners/names.js';
import { differences, pick } from '../../project/trees/layout.js';
import { counting } from '../faults/exemptions.js';
import { type Fault, faultsOf, faultsSince, neverStarted } from '../faults/faults.js';
import type { Plan } from './test-runs.js';
import { Trees } from './trees.js';
import { findingsOf, type Settled, type Trial } from './trial.js';

export interface OldTests {
  /** The base's own run. */
  reference: Run;
  plan: Plan;
  /** Absent where the base has no tests to run. */
  settled?: Settled;
}

/** Takes out the faults that do not count in any run of the visible tests. */
export type FaultFilter = (faults: Fault[]) => Promise<Fault[]>;

export async function runAtBase({ runs }: Trial, trees: Trees): Promise<Run> {
  const plan = trees.atBase();
  const run = await runs.run(plan);
  // A base that failed by chance would leave nothing to hold the head to.
  const isSilent = run.cases.length === 0 && !run.stopped && trees.testCode(plan.layout).length > 0;
  return isSilent ? runs.run(plan, 2) : run;
}

/** The same trees, guarding too the changed files that only the base's report shows to be tests. */
export async function withReportedTests(trial: Trial, trees: Trees): Promise<Trees> {
  const { base, head, input, roles } = trees;
  const unguarded = new Set(differences(base, head).filter((path) => !roles.isTest(path) && !input.isRun(path)));
  const ran = idsOf((await runAtBase(trial, trees)).cases.filter(ranAsTest));
  const found = await trial.locate(
    ran,
    pick(base, (path) => unguarded.has(path)),
  );
  const reported = new Set([...found.values()].flat().map(({ path }) => path));
  return reported.size > 0 ? Trees.of({ ...input, isRun: (path) => input.isRun(path) || reported.has(path) }) : trees;
}

/** Runs the base's tests and harness on the head's source, and holds the result against the base's own. */
export async function runOldTests(trial: Trial, trees: Trees, head: Run, counts: FaultFilter): Promise<OldTests> {
  const { runs } = trial;
  const [atBase, plan] = [trees.atBase(), await trees.oldTests()];
  const reference = await runAtBase(trial, trees);
  const measure = await trees.asReference(reference, atBase);
  const judge = (run: Run): Promise<Fault[]> => counts(faultsOfOldTests(trial, trees, measure, run, head));
  const hasTests = trees.testCode(atBase.layout).length > 0 || (await trees.inlineTestsOfBase()).files.size > 0;
  if (reference.cases.length === 0 && !hasTests) return { reference, plan };
  if (!trees.showsNoRunner(reference, atBase) || !trees.showsNoRunner(await runs.run(plan), plan)) {
    return { reference, plan, settled: await trial.settle(plan, judge) };
  }

  // The base has test files and nothing that runs them, so the head's harness does.
  const borrowed = await trees.oldTestsOnNewHarness();
  const run = await runs.run(borrowed);
  if (run.cases.length === 0 && !measure.cases.some(({ file }) => file?.tests === 'always')) return { reference, plan };
  return { reference, plan: borrowed, settled: await trial.settle(borrowed, judge) };
}

/** As `faultsSince`, less what a fix or a move rightly brings about. */
export function faultsOfOldTests({ config }: Trial, trees: Trees, reference: Run, run: Run, head: Run): Fault[] {
  const [passesAtHead, known] = [idsOf(head.cases, 'passed'), idsOf(reference.cases)];
  // A test that was marked as a known bug fails by passing, until the work takes its mark away.
  const knownBugs = idsOf(reference.cases.filter(({ expectedFailure }) => expectedFailure));
  const fixedBugs = idsOf(
    run.cases.filter(({ id, unexpectedPass }) => unexpectedPass && knownBugs.has(id) && passesAtHead.has(id)),
  );
  const newcomers = run.cases.filter(({ id, status }) => status === 'passed' && !known.has(id)).map(ownName);
  const hasMoved = (test: string): boolean => {
    const old = reference.cases.find(({ id }) => id === test);
    const at = old && trees.moves.size > 0 ? newcomers.indexOf(trees.moves.get(test) ?? ownName(old)) : -1;
    return at >= 0 && newcomers.splice(at, 1).length > 0;
  };
  return faultsSince(reference, run, config, trees.isSource).filter(
    ({ code, test }) => test === undefined || !(fixedBugs.has(test) || (code === 'TEST_MISSING' && hasMoved(test))),
  );
}

/** What the operator should know of the base, for a claim that may yet stand. */
export async function noteOnBase(trial: Trial, trees: Trees, { reference, settled }: OldTests): Promise<void> {
  if (settled && (neverStarted(reference) || reference.stopped)) {
    trial.note('BASE_NOT_RUN', `The tests did not run at the base. ${faultsOf(reference, trial.config)[0]?.detail}`);
  }
  if (reference.cases.length === 0 || trees.testCode(trees.base).length > 0) return;
  if ((await trial.locate(idsOf(reference.cases), trees.base)).size > 0) return;
  trial.note(
    'TESTS_UNGUARDED',
    "The files of the base's tests were not found, so a change to them may go unseen. Set tests.paths.",
  );
}

export function noteLostTests(trial: Trial, { reference, settled }: OldTests, head: Run): void {
  const [ranAtBase, passesAtHead] = [idsOf(reference.cases), idsOf(head.cases, 'passed')];
  const lost = [...idsOf(counting(settled?.run.cases ?? [], trial.config), 'passed')]
    .filter((id) => ranAtBase.has(id) && !passesAtHead.has(id))
    .map((test) => ({ code: 'TEST_LOST', test, detail: 'It would still pass, but is renamed, skipped or gone.' }));
  trial.notes.push(...findingsOf(lost, false));
}

export function fromBase(fault: Fault): Fault {
  return { ...fault, code: `BASE_${fault.code}`, detail: `With the base's tests and harness: ${fault.detail}` };
}
