import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Job } from './sandbox.js';

/** Where no overlay can be had. `cp` is several times as fast as `fs.cp`, and leaves the thread pool free. */
export async function copyLoans({ loans, room, signal }: Job): Promise<void> {
  for (const { source, path } of loans) {
    await promisify(execFile)('cp', ['-RPp', `${source}/.`, join(room, path)], { signal });
  }
}
