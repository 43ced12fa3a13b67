import type { TestCase } from '../cases.js';

/**
 * One case for each test that is listed once a try. Gradle lists the tries of a failed test anywhere after it, and
 * pytest-rerunfailures lists them in a row, all but the last as if they had passed. A try that failed decides.
 */
export function foldRetries(cases: readonly TestCase[]): TestCase[] {
  const folded: TestCase[] = [];
  const failed = new Set<string>();
  for (const one of cases) {
    if (one.kind === 'test' && one.status !== 'skipped' && failed.has(one.id)) continue;
    const last = folded.at(-1);
    const isNextTry =
      last?.id === one.id && last.status === 'passed' && one.kind === 'test' && one.status !== 'skipped';
    if (isNextTry) folded.pop();
    folded.push(one);
    if (one.kind === 'test' && one.status === 'failed') failed.add(one.id);
  }
  return folded;
}
