import type { Run } from '../../lab/experiment.js';
import type { TestCase } from '../../project/runners/cases.js';
import type { Fault } from './faults.js';

/** The cases that a run has over and above the `known` ones. Ids repeat, so they are counted. */
export function casesBeyond(cases: readonly TestCase[], known: readonly TestCase[]): TestCase[] {
  const left = new Map<string, number>();
  for (const { id } of known) left.set(id, (left.get(id) ?? 0) + 1);
  return cases.filter(({ id }) => (left.set(id, (left.get(id) ?? 0) - 1).get(id) ?? 0) < 0);
}

/** The faults of a run that a run with fewer tests did not have. A further failure under a known name is one. */
export function faultsBeyond(faults: Fault[], run: Run, known: Fault[], knownRun: Run): Fault[] {
  const failures = ({ cases }: Run): TestCase[] => cases.filter(({ status }) => status === 'failed');
  const further = new Set(casesBeyond(failures(run), failures(knownRun)).map(({ id }) => id));
  const isKnown = ({ code, test }: Fault): boolean =>
    test !== undefined && !further.has(test) && known.some((one) => one.code === code && one.test === test);
  return faults.filter((fault) => !isKnown(fault));
}
