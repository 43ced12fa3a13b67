import { readFile, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { type Entry, entryOf, type Layout } from '../project/trees/layout.js';
import { onDisk } from '../support/bytes.js';
import { namesIn } from './disk.js';

const MAX_MEGABYTES = 256;
const MAX_DEPTH = 30;

/** A folder of the operator's as a layout. Links are followed, since what they lead to is not in the sandbox. */
export async function layoutOfFolder(root: string): Promise<Layout> {
  const layout = new Map<string, Entry>();
  let bytes = 0;
  async function visit(path: string, depth: number): Promise<void> {
    const stats = await stat(onDisk(join(root, path)));
    bytes += stats.size;
    if (bytes > MAX_MEGABYTES * 2 ** 20 || depth > MAX_DEPTH) {
      throw new RangeError(`it is over the limit of ${MAX_MEGABYTES} MiB, or of ${MAX_DEPTH} folders deep`);
    }
    if (stats.isFile() && depth > 0) {
      layout.set(path, entryOf(await readFile(onDisk(join(root, path))), stats.mode & 0o100 ? 'executable' : 'file'));
    } else if (stats.isDirectory() || depth === 0) {
      const names = (await namesIn(join(root, path))).filter((name) => name !== '.git');
      for (const name of names) await visit(posix.join(path, name), depth + 1);
    }
  }
  await visit('', 0);
  return layout;
}
