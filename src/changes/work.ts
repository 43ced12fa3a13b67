import type { Repo } from '../repos/repo.js';
import { type ChangeKind, kindsBut, tooLarge } from './change-kinds.js';
import { Diffs } from './diffs.js';

const IDLE: ChangeKind[] = ['comments', 'blank', 'empty'];
const SUBSTANCE = kindsBut(...IDLE, 'bookkeeping', 'unread');

/** `unsure`: only what reads as comments, blank space or empty files has changed, and a test may yet show otherwise. */
export type Work = 'some' | 'unsure' | 'none';

/** Whether anything but bookkeeping differs. Throws where it cannot tell. */
export async function workBetween(
  repo: Repo,
  baseCommit: string,
  headCommit: string,
  signal: AbortSignal,
): Promise<Work> {
  const [base, head] = await Promise.all([repo.git.commit(baseCommit), repo.git.commit(headCommit)]);
  const diff = await new Diffs(repo, signal).between(base.tree, head.tree);
  if (await diff.find(SUBSTANCE)) return 'some';
  const unread = await diff.find(['unread']);
  if (unread) throw new Error(tooLarge(unread));
  return (await diff.find(IDLE)) ? 'unsure' : 'none';
}
