import type { TestsConfig } from '../../../schemas/config.js';
import type { TestCase } from '../../project/runners/cases.js';
import { withoutPlace } from '../../project/runners/names.js';
import { nameMatcher } from '../../support/globs.js';

export type Exemptions = Pick<TestsConfig, 'ignore' | 'must_fail'>;

/** Leaves out the cases whose result does not count: those in `ignore`, and those that are meant to fail. */
export function counting(cases: readonly TestCase[], { ignore = [], must_fail = [] }: Exemptions): TestCase[] {
  const isIgnored = nameMatcher(ignore);
  const ignored = cases.filter((one) => ignore.length > 0 && [...one.titles, ...fullNames(one)].some(isIgnored));
  const exempt = new Set([...ignored, ...must_fail.flatMap((pattern) => canaries(cases, pattern))]);
  return cases.filter((one) => !exempt.has(one));
}

/** The `must_fail` patterns that match no failing test. */
export function silentCanaries(cases: readonly TestCase[], { must_fail = [] }: Exemptions): string[] {
  return must_fail.filter((pattern) => !canaries(cases, pattern).some(({ status }) => status === 'failed'));
}

/** A file's name counts only where no test's own does, or `*canary*` would excuse all of `test_canary.py`. */
function canaries(cases: readonly TestCase[], pattern: string): TestCase[] {
  const matches = nameMatcher([pattern]);
  // A file that would not load shows nothing about assertions.
  const tests = cases.filter(({ kind, file }) => kind !== 'file' || file?.isOneTest);
  const named = tests.filter((one) => one.kind !== 'file' && one.titles.some(matches));
  return named.length > 0 ? named : tests.filter((one) => fullNames(one).some(matches));
}

/** As the findings give it, and as people write it for pytest and mocha. */
function fullNames({ id: placed, name, origin }: TestCase): string[] {
  const id = withoutPlace(placed);
  const inModule = id.slice(origin.length).replace(/^\.| > /g, '::');
  const nodeId = id.startsWith(origin) ? [`${origin.replaceAll('.', '/')}.py${inModule}`, inModule.slice(2)] : [];
  return [name, id, ...[' ', '.', '::'].map((joint) => id.replaceAll(' > ', joint)), ...nodeId];
}
