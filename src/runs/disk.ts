import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** Gives back the rights that judged code may have taken from its own files. Follows no link. */
export async function unlock(folder: string): Promise<void> {
  await run('chmod', ['-R', 'u+rwX', folder]);
}

/** By `rm`, which unlike `fs.rm` copes with any depth and any name, and leaves the thread pool free. */
export async function removeFolder(folder: string): Promise<void> {
  await run('rm', ['-rf', folder]).catch(async () => {
    await unlock(folder);
    await run('rm', ['-rf', folder]);
  });
}

export async function bytesIn(folder: string): Promise<number> {
  return Number.parseInt((await run('du', ['-sk', folder])).stdout, 10) * 1024;
}
