import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { RepoConfig } from '../../schemas/config.js';
import { GitError } from '../git/command.js';
import { discoverRepo, findGitDir } from '../git/discover.js';
import { SetupError } from '../support/errors.js';
import { BundleStore } from './bundles/store.js';
import { Mirror } from './mirror/mirror.js';
import { parseRemote } from './mirror/remote.js';
import { Repo, type SharedBundles, type Source } from './repo.js';
import { findTrunk } from './trunk.js';

/** Opens a repository by its `path` or `url`. A mirror's first fetch goes on in the background, and may fail. */
export async function openRepo(
  name: string,
  config: RepoConfig,
  { dataDir, sharedBundles }: { dataDir: string; sharedBundles: SharedBundles },
): Promise<Repo> {
  const folder = resolve(dataDir, 'repos', name);
  const source = await openSource(name, config, folder);
  try {
    const bundles = new BundleStore(name, join(folder, 'bundles'), source, sharedBundles);
    await bundles.load();
    return new Repo(name, config, source, bundles);
  } catch (error) {
    await source.close();
    throw error;
  }
}

function openSource(name: string, { path, url, trunk }: RepoConfig, folder: string): Promise<Source> {
  if (url) return Mirror.open(join(folder, 'mirror'), parseRemote(url, `repos.${name}.url`), trunk);
  if (path) return localSource(path, trunk);
  throw new SetupError(`repos.${name} needs a path or a url.`);
}

/** A repository on this machine. It is only ever read. */
export async function localSource(path: string, trunk?: string): Promise<Source> {
  let gitDir = await findGitDir(path);
  const top = discoverRepo(path)?.top;
  const wasInside = discoverRepo(join(top ?? path, '..'))?.top;

  // A worktree that is removed and made again may get another git folder, and its old one go to another worktree.
  function locate(): string {
    const found = discoverRepo(path);
    const isOuterRepo = found?.top === wasInside && found?.top !== top;
    if (!found || isOuterRepo) throw new GitError('The repository is gone from its configured path.');
    gitDir = found.gitDir;
    // git reads the edge of a shallow clone only once.
    const edge = statSync(join(found.commonDir, 'shallow'), { throwIfNoEntry: false });
    return `${gitDir} ${edge?.mtimeMs}`;
  }

  return {
    get gitDir() {
      return gitDir;
    },
    locate,
    refresh: async () => {},
    resolve: (git, revision) => git.resolve(revision),
    async trunk() {
      locate();
      return findTrunk({ gitDir }, trunk);
    },
    close: async () => {},
  };
}
