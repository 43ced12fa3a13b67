import type { Checkout } from '../../client/checkout.js';

/** The checkout as a task found it. */
export interface Start {
  commit: string;
  /** The full name of the branch, unless HEAD was detached. */
  branch?: string;
  /** A snapshot of its files, which may include uncommitted ones such as the list itself. */
  files: string;
}

export async function noteStart(checkout: Checkout): Promise<Start> {
  return {
    commit: await checkout.head(),
    branch: await checkout.read(['symbolic-ref', '--quiet', 'HEAD']).catch(() => undefined),
    files: await checkout.snapshot('wip: the checkout before a task'),
  };
}

/** Puts all that was done since `start`, committed or not, on a branch. Gives its name, unless nothing was done. */
export async function saveWork(checkout: Checkout, start: Start, name: string): Promise<string | undefined> {
  const head = await checkout.head();
  const work = await checkout.snapshot('wip: uncommitted work, set aside by loopgate');
  const isUntouched = head === start.commit && (await treeOf(checkout, work)) === (await treeOf(checkout, start.files));
  // The agent may have committed on the branch, and then left it.
  const left = start.branch && (await checkout.resolve(start.branch));
  const isStranded = left && left !== start.commit && !(await checkout.isAncestor(left, work));
  const stranded = isStranded ? await keepOnBranch(checkout, left, isUntouched ? name : `${name}-earlier`) : undefined;
  return isUntouched ? stranded : keepOnBranch(checkout, work, name);
}

async function keepOnBranch(checkout: Checkout, commit: string, wanted: string): Promise<string> {
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted}-${number}`;
    const holder = await checkout.resolve(`refs/heads/${name}`);
    if (!holder) await checkout.read(['update-ref', `refs/heads/${name}`, commit, '']);
    if (!holder || holder === commit) return name;
  }
}

/** Makes the checkout what it was at `start`. Ignored files stay. Call `saveWork` first. */
export async function restore(checkout: Checkout, { commit, branch, files }: Start): Promise<void> {
  for (const unfinished of ['rebase', 'cherry-pick']) await checkout.read([unfinished, '--quit']).catch(() => {});
  // The index first, so that an ignored file that the agent committed, such as .env, is not taken off the disk.
  await checkout.read(['read-tree', '--reset', files]);
  await checkout.read(['read-tree', '--reset', '-u', files]);
  await checkout.read(['clean', '--force', '-d', '--quiet']);
  await checkout.read(branch ? ['symbolic-ref', 'HEAD', branch] : ['update-ref', '--no-deref', 'HEAD', commit]);
  await checkout.read(['reset', '--quiet', '--mixed', commit]);
}

/** Makes a snapshot of HEAD the next commit, leaving the files alone. Gives whether HEAD is now `commit`. */
export async function advanceTo(checkout: Checkout, commit: string, isSnapshot: boolean): Promise<boolean> {
  const head = await checkout.head();
  if (head === commit) return true;
  if (!isSnapshot || (await checkout.resolve(`${commit}^`)) !== head) return false;
  await checkout.read(['reset', '--quiet', '--mixed', commit]);
  return true;
}

/** Whether HEAD has the work of `base..commit`, as those commits or rebased. */
export async function holdsWork(checkout: Checkout, base: string, commit: string): Promise<boolean> {
  if (await checkout.isAncestor(commit, 'HEAD')) return true;
  const marks = await checkout.read(['cherry', 'HEAD', commit, base]).catch(() => '');
  return marks !== '' && !/^\+/m.test(marks);
}

function treeOf(checkout: Checkout, commit: string): Promise<string> {
  return checkout.read(['rev-parse', `${commit}^{tree}`]);
}
