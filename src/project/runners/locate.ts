import { posix } from 'node:path';
import type { Layout, ReadText } from '../trees/layout.js';
import type { TestCase } from './cases.js';
import { declarationIn, ownName } from './names.js';
import { MAX_CODE } from './test-files.js';

export interface TestLocation {
  path: string;
  /** Known where the file declares the test by its very name. */
  line?: number;
}

type NamedTest = Pick<TestCase, 'id' | 'name' | 'titles' | 'origin' | 'path' | 'file'>;

const MAX_SEARCHED_FILES = 3000;
const MAX_SEARCHED_TESTS = 500;

/**
 * Where each test stands in a layout. Where its report does not say, it is looked for by name among the `candidates`,
 * and may be found in several. A test that is not found has no entry.
 */
export async function locateTests(
  cases: readonly NamedTest[],
  layout: Layout,
  candidates: readonly string[],
  read: ReadText,
): Promise<Map<string, TestLocation[]>> {
  const found = new Map<string, TestLocation[]>();
  const byFile = new Map<string, NamedTest[]>();
  const unplaced: NamedTest[] = [];
  for (const one of cases) {
    const path = reportedFile(one);
    if (path && layout.has(path)) byFile.set(path, [...(byFile.get(path) ?? []), one]);
    else if (!path) unplaced.push(one);
  }
  const textOf = async (path: string): Promise<string> => (await read(layout.get(path))).slice(0, MAX_CODE);
  for (const [path, own] of byFile) {
    const text = await textOf(path);
    for (const one of own) found.set(one.id, [{ path, line: declarationIn(text, ownName(one)) }]);
  }

  const searched = unplaced.slice(0, MAX_SEARCHED_TESTS);
  const bySuite = new Map<string, TestLocation[]>();
  for (const path of searched.length > 0 ? candidates.slice(0, MAX_SEARCHED_FILES) : []) {
    const text = await textOf(path);
    for (const one of searched.filter((one) => mayBeIn(one, path))) {
      const line = declarationIn(text, ownName(one));
      if (line) found.set(one.id, [...(found.get(one.id) ?? []), { path, line }]);
      else if (one.titles.some((title) => declarationIn(text, title))) bySuite.set(one.id, [{ path }]);
    }
  }
  return new Map([...bySuite, ...found]);
}

function reportedFile({ path, file }: NamedTest): string | undefined {
  return path ?? file?.path;
}

/** Go gives a test's package, and the same name stands in many. */
function mayBeIn({ origin }: NamedTest, path: string): boolean {
  const folder = posix.dirname(path);
  return !path.endsWith('.go') || !origin || folder === '.' || origin.endsWith(`/${folder}`);
}
