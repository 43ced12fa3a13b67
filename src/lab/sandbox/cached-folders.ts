import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Job } from './sandbox.js';

/** Copies what is in one folder into another. `cp` is faster than `fs.cp`, and leaves the thread pool free. */
export async function copyInto(source: string, target: string, signal: AbortSignal): Promise<void> {
  await promisify(execFile)('cp', ['-RPp', `${source}/.`, target], { signal });
}

/** Where no overlay can be had. */
export async function copyCachedFolders({ cachedFolders, jobDir, signal }: Job): Promise<void> {
  for (const { source, path } of cachedFolders) await copyInto(source, join(jobDir, path), signal);
}
