import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, relative } from 'node:path';
import { discoverRepo, worktreesOf } from '../git/discover.js';
import { digest } from '../support/digest.js';
import { identityOf } from './repo-identity.js';

export const STORE_FILE = 'state.db';

const LOCAL_FOLDER = '.loopgate';

/**
 * The `data_dir` of a configuration in `folder` that names none. In a repository it lies outside, where `git clean`
 * cannot reach, is the same for every worktree, and stays the same when the repository's folder is moved.
 */
export function defaultDataDir(folder: string): string {
  const repo = discoverRepo(folder);
  if (!repo) return join(folder, LOCAL_FOLDER);
  const { name, key } = identityOf(repo, stateFolder());
  const subfolder = relative(repo.top, realpathSync.native(folder));
  return join(stateFolder(), `${name.replace(/[^\w.-]/g, '_').slice(0, 60)}-${digest([key, subfolder], 12)}`);
}

/** Where an earlier release kept what `defaultDataDir` now keeps: the folder's own place first, then each worktree's. */
export function formerDataDirs(folder: string): string[] {
  const repo = discoverRepo(folder);
  if (!repo) return [];
  const subfolder = relative(repo.top, realpathSync.native(folder));
  return worktreesOf(repo).map((top) => join(top, subfolder, LOCAL_FOLDER));
}

export function stateFolder(): string {
  const { XDG_STATE_HOME = '' } = process.env;
  return join(isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), '.local', 'state'), 'loopgate');
}
