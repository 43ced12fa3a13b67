import { type BundleHeader, MAX_HEADER_BYTES, parseBundle } from '../repos/bundles/format.js';
import { isBaseBundle } from '../repos/bundles/share.js';
import type { Repo } from '../repos/repo.js';
import type { Store } from '../store/store.js';
import { RequestError } from '../support/errors.js';
import { allPages } from '../support/pages.js';
import type { Context } from './context.js';

/** Puts a goal's base in the store, where another replica might never see it: a force push can drop it first. */
export async function shareBase({ queue, log }: Context, repo: Repo, base: string): Promise<void> {
  if (!queue.spansMachines && !repo.config.url) return;
  if (!(await repo.share(base)))
    log.warn({ repo: repo.name, base }, 'the base could not be bundled for other replicas');
}

/** The same for a claimed head, which another replica may have to judge: from the queue, or after a review. */
export async function shareWork({ queue, log }: Context, repo: Repo, commit: string, base: string): Promise<void> {
  if (!queue.spansMachines || !repo.config.url) return;
  if (!(await repo.share(commit, base)))
    log.warn({ repo: repo.name, commit }, 'the head could not be bundled for other replicas');
}

/** Removes the bundles from before `time`, except those that an open goal or a queued turn stands on. */
export async function pruneBundles({ store }: Context, time: number, signal: AbortSignal): Promise<void> {
  for (const repo of await store.bundles.reposWithAnyBefore(time)) {
    const needed = await commitsInUse(store, repo);
    // Newest first, since a bundle builds only on older ones.
    for (const id of (await store.bundles.list(repo)).toReversed()) {
      if (signal.aborted) return;
      const { tips, prerequisites } = await headerOf(store, repo, id);
      const isNeeded = tips.filter((tip) => needed.delete(tip)).length > 0;
      if (!isNeeded) {
        const isRemoved = await store.transact(['prune'], ({ bundles }) => bundles.removeIfBefore(repo, id, time));
        // The next goal's base may be built on a base that stays.
        if (isRemoved || !isBaseBundle(id)) continue;
      }
      for (const commit of prerequisites) needed.add(commit);
    }
  }
}

async function commitsInUse(store: Store, repo: string): Promise<Set<string | undefined>> {
  const commits = new Set<string | undefined>();
  for (const { id } of await store.pending.all()) commits.add((await store.pending.get(id))?.commit);
  for (const { goal } of await allPages((page) => store.goals.list({ ...page, repo, status: 'open' }))) {
    commits.add(goal.base);
    for (const { commit } of await store.decisions.ofGoal(goal.id)) commits.add(commit);
  }
  return commits;
}

async function headerOf(store: Store, repo: string, id: string): Promise<BundleHeader> {
  const start = await store.bundles.readStart(repo, id, MAX_HEADER_BYTES);
  try {
    return parseBundle(start ?? Buffer.alloc(0));
  } catch (error) {
    // It is gone, or of no use to anyone.
    if (error instanceof RequestError) return { tips: [], prerequisites: [] };
    throw error;
  }
}
