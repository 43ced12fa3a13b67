import { type Checkout, GitExit } from '../client/checkout.js';

/** The first release of git 2 that can merge with no working tree. */
export const MERGING_GIT = 38;

/** The commits after `base`, up to `head`. */
export interface Work {
  base: string;
  head: string;
}

export interface Merged {
  tree: string;
  /** Set where the merge is not clean. The tree then has conflict markers in these files. */
  conflicts?: string[];
}

/** A line in git's `format` for each commit that `git rev-list` finds with these arguments. */
export async function listCommits(checkout: Checkout, format: string, args: readonly string[]): Promise<string[]> {
  const listed = await checkout.read(['rev-list', '--no-commit-header', `--format=${format}`, ...args]);
  return listed.split('\n').filter(Boolean);
}

/** Makes the change from `base` to `head` on `onto`. Like all here, it touches no file, index or ref. */
export async function applyChange(checkout: Checkout, { base, head }: Work, onto: string): Promise<Merged> {
  const trees = await checkout.read(['rev-parse', ...[base, head, onto].map((one) => `${one}^{tree}`)]);
  const [before, after, ours] = trees.split('\n') as [string, string, string];
  if (ours === before) return { tree: after };
  // Before 2.40, git takes no merge base but the one that it finds.
  const root = await checkout.commitTree(before, [], 'base');
  const sides = await Promise.all([
    checkout.commitTree(ours, [root], 'ours'),
    checkout.commitTree(after, [root], 'theirs'),
  ]);
  const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ...sides];
  try {
    const [tree = ''] = (await checkout.read(merge)).split('\0');
    return { tree };
  } catch (error) {
    if (!(error instanceof GitExit) || error.exitCode !== 1 || error.stdout.length === 0) throw error;
    const [tree = '', ...conflicts] = error.stdout.toString().split('\0').filter(Boolean);
    return { tree, conflicts };
  }
}

/** The work as commits on `onto`, or else the conflict. Unless they are signed, the same input gives the same commits. */
export async function replay(checkout: Checkout, work: Work, onto: string): Promise<string | Required<Merged>> {
  if (work.base === onto) return work.head;
  const { tree, conflicts } = await applyChange(checkout, work, onto);
  if (conflicts) return { tree, conflicts };
  let [base, tip] = [work.base, onto];
  for (const head of await listCommits(checkout, '%H', ['--first-parent', '--reverse', work.head, `^${work.base}`])) {
    const step = head === work.head ? { tree } : await applyChange(checkout, { base, head }, tip);
    // A later commit takes the conflict away, so the two become one.
    if (step.conflicts) continue;
    if (step.tree !== (await checkout.treeOf(tip))) tip = await copyCommit(checkout, head, step.tree, [tip]);
    base = head;
  }
  return tip;
}

/** A commit with the words, names and dates of `original`. It is signed if that was. */
export async function copyCommit(
  checkout: Checkout,
  original: string,
  tree: string,
  parents: readonly string[],
): Promise<string> {
  const raw = await checkout.bytes(['cat-file', 'commit', original]);
  const end = raw.indexOf('\n\n');
  const header = raw.subarray(0, end < 0 ? undefined : end).toString();
  const env = ['author', 'committer'].flatMap((role) => {
    const [, name, email, date] = new RegExp(`^${role} (.*?) ?<(.*?)> (.*)$`, 'm').exec(header) ?? [];
    const values = { NAME: name || 'unknown', EMAIL: email, DATE: `@${date}` };
    return Object.entries(values).map(([part, value]) => [`GIT_${role.toUpperCase()}_${part}`, value]);
  });
  const signing = /^gpgsig/m.test(header) ? ['--gpg-sign'] : [];
  const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent]), ...signing];
  return checkout.read(args, { env: Object.fromEntries(env), input: end < 0 ? '' : raw.subarray(end + 2) });
}

/** Whether `tip` has the work, as those commits or as the same change in another form, and has not undone it since. */
export async function holdsWork(checkout: Checkout, { base, head }: Work, tip: string): Promise<boolean> {
  const wasMade = (await checkout.isAncestor(head, tip)) || (await changesNothing(checkout, { base, head }, tip));
  return wasMade && !(await changesNothing(checkout, { base: head, head: base }, tip));
}

export async function changesNothing(checkout: Checkout, work: Work, tip: string): Promise<boolean> {
  const { tree, conflicts } = await applyChange(checkout, work, tip);
  return !conflicts && tree === (await checkout.treeOf(tip));
}

interface TreeEntry {
  path: Buffer;
  /** `000000` takes the path out. */
  mode: string;
  id: string;
}

export function editTree(checkout: Checkout, commit: string, entries: readonly TreeEntry[]): Promise<string> {
  const lines = entries.flatMap(({ mode, id, path }) => [Buffer.from(`${mode} ${id}\t`), path, Buffer.of(0)]);
  return checkout.withIndex(async (env) => {
    await checkout.read(['read-tree', commit], { env });
    await checkout.read(['update-index', '-z', '--index-info'], { env, input: Buffer.concat(lines) });
    return checkout.read(['write-tree'], { env });
  });
}

export interface PathChange {
  path: string;
  /** As the path is now. */
  mode: string;
  id: string;
  before: TreeEntry;
}

export async function changesBetween(checkout: Checkout, from: string, to: string): Promise<PathChange[]> {
  // Latin-1 keeps every byte of a name.
  const raw = (await checkout.bytes(['diff-tree', '-r', '-z', '--no-renames', from, to])).toString('latin1');
  const rows = [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)];
  return rows.map(([, oldMode = '', mode = '', oldId = '', id = '', name = '']) => {
    const path = Buffer.from(name, 'latin1');
    return { path: path.toString(), mode, id, before: { path, mode: oldMode, id: oldId } };
  });
}
