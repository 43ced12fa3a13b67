import type { RepoConfig } from '../../schemas/config.js';
import { bookkeepingMatcher } from '../audit/bookkeeping.js';
import { findGitDir } from '../git/locate.js';
import { GitRepository } from '../git/repository.js';
import type { Repo } from './repo.js';

export async function openLocalRepo(name: string, config: RepoConfig & { path: string }): Promise<Repo> {
  const git = new GitRepository({ gitDir: await findGitDir(config.path) });
  return {
    name,
    config,
    git,
    isBookkeeping: bookkeepingMatcher(config.bookkeeping),
    resolve: (revision) => git.resolve(revision),
    close: async () => git.close(),
  };
}
