import type { RepoConfig } from '../../schemas/config.js';
import { runGit } from '../git/command.js';
import { GitRepository } from '../git/repository.js';
import { bookkeepingMatcher } from '../project/roles/bookkeeping.js';
import { RequestError, RetryableError } from '../support/errors.js';
import { shortId } from '../support/text.js';
import { parseBundle } from './bundles/format.js';
import type { BundleStore } from './bundles/store.js';
import type { Repo, Source } from './repo.js';
import { wholeCommits } from './whole.js';

const FULL_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})(?=$|[~^])/i;

// A client that sends bundles can do without the remote, so it is not kept waiting long for one.
const BUNDLE_PATIENCE_MS = 10_000;
const RETRY_AFTER_SECONDS = 5;

/** Joins a repository's branches with the commits that came by bundle. */
export function assembleRepo(name: string, config: RepoConfig, source: Source, bundles?: BundleStore): Repo {
  const location = {
    get gitDir(): string {
      return source.gitDir;
    },
    borrowedObjects: bundles?.objectDir,
  };
  const git = new GitRepository(location, source.locate);
  source.onRebuilt = () => git.close();

  /** Tries the store before the remote, which may be down, and after it, for bundles that build on a new push. */
  async function seek(found: () => Promise<unknown>, refresh: () => Promise<void>): Promise<void> {
    if (await found()) return;
    if ((await bundles?.catchUp(git)) && (await found())) return;
    await refresh();
    if (!(await found())) await bundles?.catchUp(git);
  }

  async function known(ids: string[]): Promise<string[]> {
    const askedAt = performance.now();
    const allHere = async (): Promise<boolean> => (await Promise.all(ids.map((id) => git.find(id)))).every(Boolean);
    const refreshIfUp = (): Promise<void> =>
      source.refresh(askedAt, BUNDLE_PATIENCE_MS).catch(async (error) => {
        // A mirror that was never filled would tell a client that the two share no history.
        if (!(await runGit(source, ['for-each-ref', '--count=1'])).stdout) throw error;
      });
    await seek(allHere, refreshIfUp).catch((error) => {
      throw error instanceof RetryableError ? new RequestError(503, error.message, RETRY_AFTER_SECONDS) : error;
    });
    return wholeCommits(git, ids);
  }

  return {
    name,
    config,
    git,
    isBookkeeping: bookkeepingMatcher(config.bookkeeping),
    known,

    async resolve(revision, askedAt) {
      const [id] = FULL_ID.exec(revision) ?? [];
      if (!id) {
        await source.refresh(askedAt);
        return source.resolve(git, revision);
      }
      const commit = await git.find(revision).catch(() => undefined);
      if (commit) return commit;
      // A mirror that cannot be read is rebuilt by the next fetch.
      await seek(
        () => git.find(id).catch(() => undefined),
        () => source.refresh(askedAt),
      );
      return git.resolve(revision);
    },

    async trunk(askedAt) {
      await source.refresh(askedAt);
      return source.trunk();
    },

    async receiveBundle(bytes) {
      if (!bundles) throw new RequestError(422, `The repository ${name} was opened with no place to keep bundles.`);
      const bundle = parseBundle(bytes);
      const here = new Set(await known(bundle.prerequisites));
      const lacking = bundle.prerequisites.filter((id) => !here.has(id));
      if (lacking.length > 0) {
        const ids = lacking.slice(0, 5).map(shortId).join(', ');
        throw new RequestError(
          422,
          `The service lacks prerequisite commits of the bundle: ${ids}. Push them, or send a bundle that holds them too.`,
        );
      }
      return bundles.receive(bundle);
    },

    share: async (commit, base) => (await bundles?.share(location, commit, base)) ?? false,

    async close() {
      await Promise.all([source.close(), bundles?.close()]);
      git.close();
    },
  };
}
