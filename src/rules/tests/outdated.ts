import type { Finding } from '../../../schemas/witness.js';
import type { Lab } from '../../lab/lab.js';
import { idsOf, type TestCase, type TestFile } from '../../project/runners/cases.js';
import { locateTests } from '../../project/runners/locate.js';
import { ownName, patternOfTemplate, subjectOf } from '../../project/runners/names.js';
import { isSame, type Layout } from '../../project/trees/layout.js';
import { nameMatcher } from '../../support/globs.js';
import { type Fault, fullNames } from '../faults/faults.js';
import { note } from '../rule.js';
import { locate, type TestsClaim } from './claim.js';

/** A file in front of a name, as in `test/tax.test.js: adds tax` or `tests/test_tax.py::test_adds`. */
const IN_FILE = /^(\S+\.\w+)(?:::|: | > )(.+)$/s;

/**
 * Tells, by a test's id, whether the examiner said that the task makes it wrong. `cases` are those that ran before the
 * work. `hidden` holds their files, where those are an earlier task's held-out ones.
 */
export async function outdatedAmong(
  claim: TestsClaim,
  lab: Lab,
  cases: readonly TestCase[],
  hidden?: Layout,
): Promise<(test?: string) => boolean> {
  const outdated: Named[] = [];
  for (const entry of claim.changesTests ?? [])
    outdated.push(...(await testsNamedBy(entry, cases, claim, lab, hidden)));
  // A file that no longer loads hides all of its tests, so all of them must be named.
  const isAllOutdated = ({ path, declared }: TestFile): boolean =>
    declared.length > 0 &&
    declared.every((name) => outdated.some(({ test, file }) => file === path && ownName(test) === name));
  return (id = '') => {
    const { file } = lab.cases.get(id) ?? {};
    return outdated.some(({ test }) => test.id === id) || (file !== undefined && isAllOutdated(file));
  };
}

interface Named {
  test: TestCase;
  file?: string;
}

/** A name that stands in several files names none of their tests, unless it says which file is meant. */
async function testsNamedBy(
  entry: string,
  cases: readonly TestCase[],
  claim: TestsClaim,
  lab: Lab,
  hidden?: Layout,
): Promise<Named[]> {
  const { head, base = head, read } = claim;
  const [, inFront = '', rest = ''] = IN_FILE.exec(entry) ?? [];
  const names = [entry, rest].map(tidy);
  const isNamed = (one: TestCase): boolean => namesOf(one).some((name) => names.includes(name));
  const fitsTemplate = nameMatcher(names.flatMap((name) => patternOfTemplate(name) ?? []));
  const fitting = cases.filter((one) => one.kind !== 'incident' && (isNamed(one) || fitsTemplate(ownName(one))));
  const places = hidden
    ? await locateTests(fitting, hidden, [...hidden.keys()], read)
    : await locate(claim, lab, idsOf(fitting), base);
  // A test whose name is written out was not made from the template, however alike the two read.
  const named = fitting.filter((one) => isNamed(one) || !places.get(one.id)?.some(({ line }) => line));
  const pathsOf = ({ id }: TestCase): string[] => places.get(id)?.map(({ path }) => path) ?? [];
  const files = [...new Set(named.flatMap(pathsOf))];
  const [file, ...others] = files.includes(inFront) ? [inFront] : files;
  if (others.length > 0) return [];
  // Namesakes share an id where the runner names no file, so the others' files must be as they were.
  const isClear = (path: string): boolean => path === file || (!hidden && isSame(base.get(path), head.get(path)));
  return named
    .filter((test) => file === undefined || (pathsOf(test).includes(file) && pathsOf(test).every(isClear)))
    .map((test) => ({ test, file }));
}

function namesOf(one: TestCase): string[] {
  return [ownName(one), ...fullNames(one)].map(tidy);
}

function tidy(name: string): string {
  return name.trim().replace(/\s+/g, ' ');
}

export function outdatedNote({ test = '' }: Pick<Fault, 'test'>): Finding {
  return note(
    'TEST_OUTDATED',
    'The examiner said before the work that the task makes this test wrong.',
    subjectOf(test),
  );
}
