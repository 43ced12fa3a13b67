import { idsOf, type Run } from '../../suite/cases.js';
import { counting } from '../../suite/exemptions.js';
import { type Fault, faultsAtHead, faultsOf, faultsSince, neverStarted } from '../../suite/faults.js';
import type { Plan } from './runner.js';
import type { Trees } from './trees.js';
import { findingsOf, type Settled, type Trial } from './trial.js';

export interface OldTests {
  /** The base's own run. */
  reference: Run;
  plan: Plan;
  /** Absent where the base has no tests to run. */
  settled?: Settled;
}

/** Runs the base's tests and harness on the head's source, and holds the result against the base's own. */
export async function runOldTests(trial: Trial, trees: Trees): Promise<OldTests> {
  const { runner, config } = trial;
  const atBase = trees.atBase();
  let reference = await runner.run(atBase);
  // A base that failed by chance would leave nothing to hold the head to.
  if (reference.cases.length === 0 && !reference.stopped && trees.testCode(atBase.layout).length > 0) {
    reference = await runner.run(atBase, 2);
  }
  const plan = await trees.oldTests();
  const measure = await trees.asReference(reference, atBase);
  const judge = (run: Run): Fault[] => faultsSince(measure, run, config, trees.isSource);
  if (reference.cases.length === 0 && trees.testCode(atBase.layout).length === 0) return { reference, plan };
  if (!trees.showsNoRunner(reference, atBase) || !trees.showsNoRunner(await runner.run(plan), plan)) {
    return { reference, plan, settled: await trial.settle(plan, judge) };
  }

  // The base has test files and nothing that runs them, so the head's harness does.
  const borrowed = await trees.oldTestsOnNewHarness();
  const run = await runner.run(borrowed);
  if (run.cases.length === 0 && !measure.cases.some(({ file }) => file?.tests === 'always')) return { reference, plan };
  return { reference, plan: borrowed, settled: await trial.settle(borrowed, judge) };
}

/** What the operator should know of a claim that may yet stand. */
export function noteOnBase(trial: Trial, trees: Trees, { reference, settled }: OldTests, head: Run): void {
  const note = (code: string, detail: string) => trial.notes.push({ code, detail, blocking: false });
  if (settled && reference.cases.length > 0 && trees.testCode(trees.base).length === 0) {
    note('TESTS_UNGUARDED', 'No test file of the base matches tests.paths, so changes to its tests cannot be undone.');
  }
  if (settled && (neverStarted(reference) || reference.stopped)) {
    note('BASE_NOT_RUN', `The tests did not run at the base. ${faultsOf(reference, trial.config)[0]?.detail}`);
  }
  if (!settled || faultsAtHead(head, trial.config).length > 0) return;
  const [ranAtBase, passesAtHead] = [idsOf(reference.cases), idsOf(head.cases, 'passed')];
  const lost = [...idsOf(counting(settled.run.cases, trial.config), 'passed')]
    .filter((id) => ranAtBase.has(id) && !passesAtHead.has(id))
    .map((test) => ({ code: 'TEST_LOST', test, detail: 'It would still pass, but is renamed, skipped or gone.' }));
  trial.notes.push(...findingsOf(lost, false));
}
