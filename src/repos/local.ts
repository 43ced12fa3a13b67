import type { RepoConfig } from '../../schemas/config.js';
import { findGitDir } from '../git/locate.js';
import { assembleRepo } from './assemble.js';
import type { Repo } from './repo.js';
import type { Source } from './source.js';
import { findTrunk } from './trunk.js';

/** A repository on this machine. It is only ever read. */
export async function localSource(path: string, trunk?: string): Promise<Source> {
  const gitDir = await findGitDir(path);
  return {
    gitDir,
    refresh: async () => {},
    resolve: (git, revision) => git.resolve(revision),
    trunk: () => findTrunk({ gitDir }, trunk),
    close: async () => {},
  };
}

/** Opens a local repository with no data folder, so it takes no bundles. */
export async function openLocalRepo(name: string, config: RepoConfig & { path: string }): Promise<Repo> {
  return assembleRepo(name, config, await localSource(config.path, config.trunk));
}
