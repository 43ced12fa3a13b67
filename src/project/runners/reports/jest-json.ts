import { clip } from '../../../support/text.js';
import { isRecord } from '../../../validation/explain.js';
import { tableOf } from '../../trees/manifests.js';
import { asFile, incident, MAX_MESSAGE, MAX_NAME, MalformedReport, type TestCase } from '../cases.js';
import { listOf } from '../settings.js';

export function isJestJson(text: string): boolean {
  return text.startsWith('{') && text.includes('"numTotalTestSuites"');
}

/** What `jest --json` writes. Unlike JUnit, it needs no further package, and it tells a todo from a pass. */
export function readJestJson(text: string): TestCase[] {
  const files = tableOf(text)?.testResults;
  if (!Array.isArray(files)) throw new MalformedReport("is not Jest's JSON, or is cut short");
  return files.filter(isRecord).flatMap(({ name, status, message, assertionResults }) => {
    const file = clip(String(name), MAX_NAME);
    const tests = [assertionResults].flat().filter(isRecord);
    const cases = tests.filter(({ title }) => title !== undefined).map((test) => caseOf(test, file));
    const [, outsideTests] = String(message).split('● Test suite failed to run');
    const isExplained = outsideTests === undefined && cases.some((one) => one.status === 'failed');
    if (status !== 'failed' || isExplained) return cases;
    const failure = incident(file, outsideTests ?? String(message), file);
    return cases.length === 0 ? [asFile(failure)] : [...cases, { ...failure, id: `${file} > outside its tests` }];
  });
}

function caseOf({ title, ancestorTitles, status, failureMessages }: Record<string, unknown>, file: string): TestCase {
  const name = clip(String(title).trim(), MAX_NAME);
  const suites = listOf(ancestorTitles).map((suite) => clip(suite, MAX_NAME));
  return {
    id: [file, ...suites, name].join(' > '),
    name,
    titles: [name, ...suites, [...suites, name].join(' ')],
    origin: file,
    status: status === 'passed' || status === 'failed' ? status : 'skipped',
    kind: 'test',
    message: clip(listOf(failureMessages)[0] ?? '', MAX_MESSAGE),
  };
}
