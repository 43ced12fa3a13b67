import type { TreeEntry } from '../git/objects.js';
import { changesBetween } from '../git/trees.js';
import { roleOf } from '../project/roles/classify.js';
import { helpTextOf, mayPrintDocs } from '../project/syntax/help-text.js';
import { MAX_PARSED_CHARACTERS } from '../project/syntax/parse.js';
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
  if (!(await diff.find(IDLE))) return 'none';
  return (await changesHelp(repo, base.tree, head.tree)) ? 'some' : 'unsure';
}

/** A docstring that the program prints is a part of what it does. */
async function changesHelp({ git, isBookkeeping }: Repo, fromTree: string, toTree: string): Promise<boolean> {
  for (const { path, before, after } of await changesBetween(git, fromTree, toTree)) {
    if (!before || !after || !mayPrintDocs(path) || isBookkeeping(path) || roleOf(path) !== 'source') continue;
    const helpIn = async ({ id }: TreeEntry): Promise<string> =>
      helpTextOf(path, (await git.blob(id, MAX_PARSED_CHARACTERS))?.toString() ?? '');
    if ((await helpIn(before)) !== (await helpIn(after))) return true;
  }
  return false;
}
