import { Diffs } from '../../changes/diffs.js';
import { commitsBetween, mergeBase } from '../../git/history.js';
import type { Commit } from '../../git/objects.js';
import type { Backend, WitnessInput } from '../backend.js';
import { type AuditedHistory, judgeHistory } from './judge-history.js';

/** Believes a commit's subject only as far as its diff bears it out. */
export const commitAudit: Backend = {
  look: async (_request, input) => judgeHistory(await gather(input)),
};

async function gather({ repo, commit, base, rangeStart, signal }: WitnessInput): Promise<AuditedHistory> {
  const { git } = repo;
  const diffs = new Diffs(repo, signal);
  const treeOf = async (id?: string) => (id ? (await git.commit(id)).tree : undefined);

  const head = await git.commit(commit);
  const [firstParent] = head.parents;
  // A merge on its own stands for the commits that it brought in.
  const start = rangeStart ?? base ?? (isMerge(head) ? firstParent : undefined);
  const commits = start ? await commitsBetween(git, start, commit, signal) : [head];
  const origin = rangeStart ? await mergeBase(git, rangeStart, commit, signal) : (start ?? firstParent);
  const net = await diffs.between(await treeOf(origin), head.tree);

  return {
    commits: commits
      .filter((one) => !isMerge(one))
      .map(({ id, subject, tree, parents: [parent] }) => ({
        id,
        subject,
        diff: async () => (id === commit && parent === origin ? net : diffs.between(await treeOf(parent), tree)),
      })),
    net,
    forgives: start !== undefined && !rangeStart,
    isLone: start === undefined,
  };
}

function isMerge({ parents }: Commit): boolean {
  return parents.length > 1;
}
