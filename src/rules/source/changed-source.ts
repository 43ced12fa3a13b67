import { isInstalled } from '../../project/roles/dependencies.js';
import { isSourceIn } from '../../project/roles/roles.js';
import {
  type Change,
  type FileChange,
  isReadable,
  MAX_CHANGED_FILES,
  readChange,
} from '../../project/syntax/code/change.js';
import { remembered } from '../../project/syntax/code/code.js';
import { differences, entryOf } from '../../project/trees/layout.js';
import type { Trees } from '../tests/trees.js';

const EMPTY_FILE = entryOf(Buffer.alloc(0));

/** A file in `allow_test_changes` is read too: that allows changes to the tests in it, and nothing else. */
export const changedSource = remembered(async ({ base, head, roles, input: { read } }: Trees): Promise<Change> => {
  const isFile = (path: string): boolean => /^(file|executable)$/.test((head.get(path) ?? base.get(path))?.kind ?? '');
  const paths = differences(base, head).filter((path) => isSourceIn(roles)(path) && !isInstalled(path) && isFile(path));
  const files: FileChange[] = [];
  const unread: string[] = [];
  for (const path of paths) {
    const isWanted = isReadable(path) && files.length < MAX_CHANGED_FILES;
    const after = isWanted ? await read(head.get(path)) : '';
    // A file that is too large reads as empty.
    const isMissed = head.has(path) && after === '' && head.get(path)?.id !== EMPTY_FILE.id;
    if (isMissed) unread.push(path);
    else if (isWanted) files.push({ path, before: await read(base.get(path)), after });
  }
  const change = await readChange(files);
  return { ...change, unread: [...unread, ...change.unread] };
});
