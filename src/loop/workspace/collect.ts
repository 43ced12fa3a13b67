import { lstatSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Checkout, emptyOnExit } from '../../client/checkout.js';
import { removeFolder } from '../../lab/disk.js';
import { changesBetween, copyCommit, editTree, type PathChange } from '../replay.js';

// The agent can change its workspace's git folder in any way. So all of this is run from the owner's, which only fetches.

const MAX_UNCOMMITTED_BYTES = 32 * 2 ** 20;

/** Whether a change must not be part of the work. */
export type IsBarred = (change: PathChange) => boolean;

export interface Fetched {
  head: string;
  /** The tips of the workspace's branches. */
  branches: string[];
}

/** Brings a workspace's commits into the owner's repository, where no ref names them yet. */
export async function fetchCommits(
  checkout: Checkout,
  folder: string,
): Promise<Pick<Fetched, 'branches'> & Partial<Fetched>> {
  const allowed = ['-c', 'protocol.file.allow=always'];
  const listed = await checkout
    .read([...allowed, 'ls-remote', '--', `${folder}/.git`, 'HEAD', 'refs/heads/*'])
    .catch(emptyOnExit(128));
  const [, head] = /^(\w+)\tHEAD$/m.exec(listed) ?? [];
  const branches = [...listed.matchAll(/^(\w+)\trefs\/heads\//gm)].map(([, id = '']) => id);
  const tips = new Set(head ? [head, ...branches] : branches);
  if (tips.size === 0) return { branches };
  const quietly = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
  await checkout.read([...allowed, 'fetch', ...quietly, '--', `${folder}/.git`, ...tips]);
  return { head, branches };
}

/** The workspace's files as a tree, as `git add --all` on `head` would leave them, but for new ones that are huge. */
export function treeOfFiles(
  checkout: Checkout,
  folder: string,
  head: string,
  excluded: readonly string[],
): Promise<string> {
  return checkout.withIndex(async (index) => {
    const env = { ...index, GIT_DIR: checkout.gitDir, GIT_WORK_TREE: folder };
    const git = (args: string[], input?: Buffer): Promise<Buffer> =>
      checkout.bytes(['-C', folder, '-c', 'core.sparseCheckout=false', ...args], { env, input });
    const excludeFile = `${index.GIT_INDEX_FILE}.exclude`;
    await writeFile(excludeFile, excludeLines(excluded));
    await git(['read-tree', head]);
    await git(['add', '--update']);
    const others = await git(['ls-files', '-z', '--others', '--exclude-standard', `--exclude-from=${excludeFile}`]);
    const isKept = (name: Buffer): boolean => {
      const found = lstatSync(Buffer.concat([Buffer.from(`${folder}/`), name]), { throwIfNoEntry: false });
      // A folder is listed only where it is a repository of its own.
      return !!found && !found.isDirectory() && found.size <= MAX_UNCOMMITTED_BYTES;
    };
    const names = others
      .toString('latin1')
      .split('\0')
      .filter((name) => name && isKept(Buffer.from(name, 'latin1')));
    await git(
      ['update-index', '--add', '--replace', '-z', '--stdin'],
      Buffer.from(names.map((name) => `${name}\0`).join(''), 'latin1'),
    );
    return (await git(['write-tree'])).toString().trim();
  });
}

/** Git cannot save the files of a repository inside another, so each of those loses its git folder. */
export async function flattenRepositories(checkout: Checkout, folder: string): Promise<void> {
  const list = ['-C', folder, 'ls-files', '-z', '--others', '--exclude-standard'];
  const listed = await checkout.withIndex((index) =>
    checkout.read(list, { env: { ...index, GIT_DIR: checkout.gitDir, GIT_WORK_TREE: folder } }),
  );
  for (const path of listed.split('\0')) if (path.endsWith('/')) await removeFolder(join(folder, path, '.git'));
}

export function excludeLines(paths: readonly string[]): string {
  return paths.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replaceAll('\n', '?')}\n`).join('');
}

/** The tree with each barred change undone. */
export async function withoutBarred(
  checkout: Checkout,
  base: string,
  tree: string,
  isBarred: IsBarred,
): Promise<string> {
  const barred = (await changesBetween(checkout, base, tree)).filter(isBarred);
  return barred.length === 0
    ? tree
    : editTree(
        checkout,
        tree,
        barred.map(({ before }) => before),
      );
}

/** The same for every commit up to `head`, so that the history does not hold a barred file either. */
export async function historyWithoutBarred(
  checkout: Checkout,
  base: string,
  head: string,
  isBarred: IsBarred,
): Promise<string> {
  const listed = await checkout.read([
    'rev-list',
    '--reverse',
    '--topo-order',
    '--no-commit-header',
    '--format=%H %T %P',
    head,
    `^${base}`,
  ]);
  const copies = new Map<string, string>();
  for (const line of listed.split('\n').filter(Boolean)) {
    const [commit = '', tree = '', ...before] = line.trim().split(' ');
    const parents = before.map((parent) => copies.get(parent) ?? parent);
    const kept = await withoutBarred(checkout, base, tree, isBarred);
    if (kept === tree && parents.join() === before.join()) continue;
    const [only] = parents.length === 1 ? parents : [];
    const isEmpty = only && kept === (await checkout.treeOf(only));
    copies.set(commit, isEmpty ? only : await copyCommit(checkout, commit, kept, parents));
  }
  return copies.get(head) ?? head;
}
