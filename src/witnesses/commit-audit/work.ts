import type { ChangeKind } from '../../audit/change-kinds.js';
import { tooLarge } from '../../audit/explain.js';
import type { Repo } from '../../repos/repo.js';
import { Diffs } from './diffs.js';

const SUBSTANCE: ChangeKind[] = [
  'code',
  'data',
  'wiring',
  'tests',
  'docs',
  'housekeeping',
  'marker',
  'stub',
  'skip',
  'test-removal',
];

/** Whether anything but bookkeeping, comments, blank space and empty files differs. Throws where it cannot tell. */
export async function hasWorkBetween(
  repo: Repo,
  baseCommit: string,
  headCommit: string,
  signal = AbortSignal.timeout(60_000),
): Promise<boolean> {
  const [base, head] = await Promise.all([repo.git.commit(baseCommit), repo.git.commit(headCommit)]);
  const diff = await new Diffs(repo, signal).between(base.tree, head.tree);
  if (await diff.find(SUBSTANCE)) return true;
  const unread = await diff.find(['unread']);
  if (unread) throw new Error(tooLarge(unread));
  return false;
}
