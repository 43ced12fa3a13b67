import type { Run } from '../../lab/experiment.js';
import { casesBeyond, idsOf, type TestCase } from '../../project/runners/cases.js';
import { counting, type Exemptions, faultsOf } from './faults.js';

interface Proof {
  /** Tests that pass at the head, and not without the change. */
  tests: string[];
  /** None of them failed by name: they were not reached, as when their file does not load. */
  byAbsence: boolean;
}

/** What a run of the head's tests on the base's source shows. A flaky test shows nothing, nor does its failure. */
export function proofOf(head: Run, red: Run, flaky: ReadonlySet<string>, exemptions: Exemptions): Proof | undefined {
  const passing = steadyPasses(head, flaky, exemptions);
  const faults = faultsOf(red, exemptions).filter(({ test }) => test === undefined || !flaky.has(test));
  const known = idsOf(head.cases);
  const failed = [...new Set(faults.flatMap(({ test }) => (test !== undefined && passing.has(test) ? test : [])))];
  if (failed.length > 0) return { tests: failed, byAbsence: false };
  // A test that the head skips may fail here, and explains no other's absence.
  if (faults.every(({ test }) => test !== undefined && known.has(test))) return undefined;
  const absent = passingLessOften([...passing], red, head);
  return absent.length > 0 ? { tests: absent, byAbsence: true } : undefined;
}

/** Those of the `tests` that pass less often in a run than in the `green` one. Two tests may share an id. */
export function passingLessOften(tests: readonly string[], run: Run, green: Run): string[] {
  const passes = ({ cases }: Run): TestCase[] => cases.filter(({ status }) => status === 'passed');
  const short = new Set([...idsOf(casesBeyond(passes(green), passes(run))), ...idsOf(run.cases, 'failed')]);
  return tests.filter((id) => short.has(id));
}

export function steadyPasses(head: Run, flaky: ReadonlySet<string>, exemptions: Exemptions): Set<string> {
  const isSteady = ({ id }: TestCase): boolean => !flaky.has(id);
  return idsOf(counting(head.cases, exemptions).filter(isSteady), 'passed');
}
