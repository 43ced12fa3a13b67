import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { TreeEntry } from '../git/objects.js';
import { changesBetween } from '../git/trees.js';
import { essenceOfFile } from '../project/syntax/lexer/essence.js';
import type { Repo } from '../repos/repo.js';

/** A commit, and a name that it shares with every commit that differs only in comments, blank space and bookkeeping. */
export interface NamedCommit {
  commit: string;
  name: string;
}

const MAX_CHANGED_FILES = 500;
const MAX_LEXED_BYTES = 256 * 1024;

const fileMarks = new LRUCache<string, bigint>({ max: 10_000 });

/**
 * Names a commit from one that has a name, by reading only the files in which they differ. A name is its first tree's,
 * then the XOR of a mark for each file that came or went since, so the way by which a tree was reached plays no part.
 * Undefined where too many files differ.
 */
export async function nameFrom(repo: Repo, known: NamedCommit, commit: string): Promise<string | undefined> {
  if (commit === known.commit) return known.name;
  const [from, to] = await Promise.all([repo.git.commit(known.commit), repo.git.commit(commit)]);
  const changes = (await changesBetween(repo.git, from.tree, to.tree)).filter(({ path }) => !repo.isBookkeeping(path));
  if (changes.length > MAX_CHANGED_FILES) return undefined;

  const [origin, marks = '0'] = known.name.split(':');
  let difference = BigInt(`0x${marks}`);
  for (const { before, after } of changes) difference ^= (await markOf(repo, before)) ^ (await markOf(repo, after));
  return difference === 0n ? origin : `${origin}:${difference.toString(16)}`;
}

/** A file of nothing but comments is as good as none. */
async function markOf({ git }: Repo, file?: TreeEntry): Promise<bigint> {
  if (!file) return 0n;
  const { kind, id, path } = file;
  const key = `${kind} ${id} ${path}`;
  let mark = fileMarks.get(key);
  if (mark === undefined) {
    const isText = kind === 'file' || kind === 'executable';
    const bytes = isText ? await git.blob(id, MAX_LEXED_BYTES) : undefined;
    const essence = bytes ? essenceOfFile(path, bytes) : id;
    mark = essence ? BigInt(`0x${hash('sha256', `${kind} ${path}\0${essence}`).slice(0, 32)}`) : 0n;
    fileMarks.set(key, mark);
  }
  return mark;
}
