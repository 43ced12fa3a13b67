import type { Run } from '../../lab/experiment.js';
import { idsOf } from '../../project/runners/cases.js';
import { counting } from '../faults/exemptions.js';
import type { OldTests } from './old-tests.js';
import type { Trees } from './trees.js';
import type { Trial } from './trial.js';

/** A test of the base has passed only if it did so as the base has it. */
export function recordPasses(trial: Trial, head: Run, old?: OldTests): void {
  const { passing, failingAtBase, config } = trial;
  trial.passedAtBase = old && idsOf(old.reference.cases, 'passed').size;
  for (const id of idsOf(counting(old?.reference.cases ?? [], config), 'failed')) failingAtBase.add(id);
  const cases = old?.settled?.run.cases;
  if (cases?.length === 0) return;
  const atBase = idsOf(old?.reference.cases ?? []);
  for (const id of idsOf(head.cases, 'passed')) if (!cases || !atBase.has(id)) passing.add(id);
  for (const id of idsOf(cases ?? [], 'passed')) passing.add(id);
  // A file that has come to load is no longer reported.
  const reported = idsOf(cases ?? []);
  for (const { id, kind } of old?.reference.cases ?? [])
    if (cases && kind === 'file' && !reported.has(id)) passing.add(id);
}

/** Whether a test that fails at the base, and not by chance, passes as it was. That outranks how the change reads. */
export async function turnedGreen({ runs, failingAtBase, passing }: Trial, trees: Trees): Promise<boolean> {
  const cleared = [...failingAtBase].filter((id) => passing.has(id));
  if (cleared.length === 0) return false;
  const failsAgain = idsOf((await runs.run({ ...trees.atBase(), lasting: false }, 2)).cases, 'failed');
  return cleared.some((id) => failsAgain.has(id));
}
