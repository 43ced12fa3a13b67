import { posix } from 'node:path';
import { type Entry, entryOf, type Layout, overlay, type ReadText } from '../../project/trees/layout.js';

const TEST_FUNCTION = /^func (Test(?!Main\()\w*)\(\w+ \*testing\.T\) ?\{/gm;

/**
 * The test files of the proof's packages, with every other test made to return at once. Go runs a package's tests in
 * one process, so an older test that panics would keep the proof from running.
 */
export async function withoutOtherGoTests(
  layout: Layout,
  files: readonly string[],
  proof: readonly string[],
  read: ReadText,
): Promise<Layout> {
  const folders = new Set(files.filter((path) => path.endsWith('_test.go')).map(posix.dirname));
  const kept = new Set(proof.flatMap((id) => id.match(/\w+/g) ?? []));
  const edited = new Map<string, Entry>();
  for (const [path, entry] of folders.size > 0 ? layout : []) {
    if (!path.endsWith('_test.go') || !folders.has(posix.dirname(path))) continue;
    const text = await read(entry);
    const skipping = text.replace(TEST_FUNCTION, (header, name) =>
      kept.has(name) ? header : `${header} if true { return };`,
    );
    if (skipping !== text) edited.set(path, entryOf(skipping));
  }
  return overlay(layout, edited);
}
