import type { Finding } from '../../../schemas/witness.js';
import type { Lab } from '../../lab/lab.js';
import { idsOf, type TestCase } from '../../project/runners/cases.js';
import { locateTests } from '../../project/runners/locate.js';
import { ownName, subjectOf } from '../../project/runners/names.js';
import { isSame, type Layout } from '../../project/trees/layout.js';
import { type Fault, fullNames } from '../faults/faults.js';
import { note } from '../rule.js';
import { locate, type TestsClaim } from './claim.js';

/** A file in front of a name, as in `test/tax.test.js: adds tax` or `tests/test_tax.py::test_adds`. */
const IN_FILE = /^(\S+\.\w+)(?:::|: | > )(.+)$/s;

/**
 * The ids of the tests that the examiner said the task makes wrong. `cases` are those that ran before the work. A name
 * that stands in several files counts for none of them, unless it says which file is meant. `hidden` holds the files
 * where they are not the base's own.
 */
export async function outdatedAmong(
  claim: TestsClaim,
  lab: Lab,
  cases: readonly TestCase[],
  hidden?: Layout,
): Promise<(test?: string) => boolean> {
  const { changesTests = [], base, head, read } = claim;
  const outdated = new Set<string>();
  const namesIn = new Map<string, Set<string>>();
  for (const entry of changesTests) {
    const [, file, rest = ''] = IN_FILE.exec(entry) ?? [];
    const names = [entry, rest].map(tidy);
    const named = cases.filter((one) => one.kind !== 'incident' && namesOf(one).some((name) => names.includes(name)));
    const places = hidden
      ? await locateTests(named, hidden, [...hidden.keys()], read)
      : await locate(claim, lab, idsOf(named), base ?? head);
    const pathsOf = ({ id }: TestCase): string[] => places.get(id)?.map(({ path }) => path) ?? [];
    const files = new Set(named.flatMap(pathsOf));
    const meant = file && files.has(file) ? file : [...files][0];
    if (meant !== file && files.size > 1) continue;
    // Namesakes share an id where the runner names no file, so the others' files must be as they were.
    const isUntouched = (path: string): boolean => !hidden && isSame(base?.get(path), head.get(path));
    for (const one of named) {
      const paths = pathsOf(one);
      const isMeant = meant
        ? paths.includes(meant) && paths.every((path) => path === meant || isUntouched(path))
        : !hidden;
      if (isMeant) outdated.add(one.id);
      if (isMeant && meant) namesIn.set(meant, (namesIn.get(meant) ?? new Set()).add(ownName(one)));
    }
  }
  // A file that no longer loads hides all of its tests, so all of them must be named.
  const isWholeFile = ({ path, declared }: NonNullable<TestCase['file']>): boolean =>
    declared.length > 0 && declared.every((name) => namesIn.get(path)?.has(name));
  return (test = '') => {
    const { file } = lab.cases.get(test) ?? {};
    return outdated.has(test) || (file !== undefined && isWholeFile(file));
  };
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
