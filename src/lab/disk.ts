import { execFile } from 'node:child_process';
import { readdir, realpath, rmdir, stat } from 'node:fs/promises';
import { promisify } from 'node:util';
import { decodeLossless, onDisk } from '../support/bytes.js';

const run = promisify(execFile);

/** Gives back the rights that judged code may have taken from its own files. Follows no link. */
export async function unlock(folder: string): Promise<void> {
  await run('chmod', ['-R', 'u+rwX', folder]);
}

/** By `rm`, which unlike `fs.rm` copes with any depth and any name, and leaves the thread pool free. */
export async function removeFolder(folder: string): Promise<void> {
  // Starting a process costs far more than finding that none is needed.
  const fault = await rmdir(folder).catch((error: NodeJS.ErrnoException) => error);
  if (!fault || fault.code === 'ENOENT') return;
  await run('rm', ['-rf', folder]).catch(async () => {
    await unlock(folder);
    await run('rm', ['-rf', folder]);
  });
}

/** Whether it is a folder that no link leads to. Judged code can leave a link to anywhere. */
export async function isRealFolder(path: string): Promise<boolean> {
  return (await realpath(path).catch(() => undefined)) === path && (await stat(path)).isDirectory();
}

export async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(onDisk(folder), 'buffer')).map(decodeLossless);
}

export async function bytesIn(folder: string): Promise<number> {
  return Number.parseInt((await run('du', ['-sk', folder])).stdout, 10) * 1024;
}
