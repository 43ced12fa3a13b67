import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { SandboxKind } from '../../schemas/witness.js';

/**
 * The folder for checkouts and their caches. With no sandbox it must lie in no working copy: Node and test runners
 * search the folders above a checkout, and would find packages and settings that were never committed.
 */
export function runsRoot(dataDir: string, sandbox: SandboxKind): string {
  if (sandbox !== 'none' || !isInWorkingCopy(dataDir)) return join(dataDir, 'runs');
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'loopgate', 'runs');
}

function isInWorkingCopy(folder: string): boolean {
  const real = existsSync(folder) ? realpathSync(folder) : folder;
  return existsSync(join(real, '.git')) || (dirname(real) !== real && isInWorkingCopy(dirname(real)));
}
