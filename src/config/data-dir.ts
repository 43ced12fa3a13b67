import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { discoverRepo, worktreesOf } from '../git/discover.js';
import { digest } from '../support/digest.js';

export const STORE_FILE = 'state.db';

const LOCAL_FOLDER = '.loopgate';

/**
 * The `data_dir` of a configuration in `folder` that names none. In a repository it lies outside, where `git clean`
 * cannot reach, and is the same for every worktree.
 */
export function defaultDataDir(folder: string): string {
  const repo = discoverRepo(folder);
  if (!repo) return join(folder, LOCAL_FOLDER);
  const { commonDir, top } = repo;
  const name = basename(basename(commonDir) === '.git' ? dirname(commonDir) : commonDir).replace(/[^\w.-]/g, '_');
  const subfolder = relative(top, realpathSync.native(folder));
  return join(stateHome(), 'loopgate', `${name.slice(0, 60)}-${digest([commonDir, subfolder], 12)}`);
}

/** Where an earlier release kept what `defaultDataDir` now keeps: the folder's own place first, then each worktree's. */
export function formerDataDirs(folder: string): string[] {
  const repo = discoverRepo(folder);
  if (!repo) return [];
  const subfolder = relative(repo.top, realpathSync.native(folder));
  return worktreesOf(repo).map((top) => join(top, subfolder, LOCAL_FOLDER));
}

function stateHome(): string {
  const { XDG_STATE_HOME = '' } = process.env;
  return isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), '.local', 'state');
}
