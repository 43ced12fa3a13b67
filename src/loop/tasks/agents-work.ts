import type { Attempt } from '../../../schemas/list.js';
import { type Checkout, emptyOnExit } from '../../client/checkout.js';
import { namePaths } from '../../client/judge-checkout.js';
import { shortId } from '../../support/text.js';
import { changesBetween } from '../replay.js';
import { type Fetched, historyWithoutBarred, type IsBarred, withoutBarred } from '../workspace/collect.js';

/** What an agent made in its workspace, as objects in the owner's repository. */
export interface AgentsWork {
  /** The agent's HEAD, as it made it. */
  made: string;
  /** The same without what must not land. */
  head: string;
  /** The files, committed or not. */
  tree: string;
  /** The paths whose changes were taken out. */
  barred: string[];
  /** The tips of branches that the agent has left. */
  strays: string[];
  /** A commit among the work that is someone else's. */
  foreign?: string;
}

export interface Found extends Fetched {
  files: string;
  isBarred: IsBarred;
  /** Given where the files are the work, committed or not. */
  snapshotSubject?: string;
}

const GITLINK = '160000';

/** `attempts` are the task's. The last one is the workspace's. */
export async function agentsWork(checkout: Checkout, attempts: readonly Attempt[], found: Found): Promise<AgentsWork> {
  const { head: made, branches, files, isBarred, snapshotSubject } = found;
  const { base } = attempts.at(-1) as Attempt;
  const tree = await withoutBarred(checkout, base, files, isBarred);
  let head = await historyWithoutBarred(checkout, base, made, isBarred);
  if (snapshotSubject && tree !== (await checkout.treeOf(head)))
    head = await checkout.commitTree(tree, [head], snapshotSubject, { asUser: true });
  const shown = attempts.slice(0, -1).map((earlier) => earlier.uncommitted ?? earlier.head);
  const strays: string[] = [];
  for (const tip of new Set(branches)) {
    if (shown.includes(tip) || (await checkout.isAncestor(tip, made)) || (await checkout.isAncestor(tip, base)))
      continue;
    strays.push(await historyWithoutBarred(checkout, base, tip, isBarred));
  }
  const barred = tree === files ? [] : (await changesBetween(checkout, tree, files)).map(({ path }) => path);
  return { made, head, tree, barred, strays, foreign: await foreignIn(checkout, attempts, made) };
}

/** A commit that the agent merged in is on one of the owner's branches too, or lay beneath an earlier attempt. */
async function foreignIn(checkout: Checkout, attempts: readonly Attempt[], made: string): Promise<string | undefined> {
  const notIn = async (...others: string[]): Promise<string[]> =>
    (await checkout.read(['rev-list', '--ignore-missing', made, '--not', ...others, '--'])).split('\n').filter(Boolean);
  const bases = attempts.map(({ base }) => base);
  const own = attempts.flatMap(({ head, uncommitted }) => [head, uncommitted ?? head]);
  const ownBranches = attempts.flatMap(({ branch }) => (branch ? `--exclude=${branch}` : []));
  const [all, aboveBases, unrecorded, unseen] = await Promise.all([
    notIn(...bases.slice(-1)),
    notIn(...bases),
    notIn(...own),
    notIn(...ownBranches, '--branches', '--remotes', '--tags', 'HEAD'),
  ]);
  return all.find((id) => !aboveBases.includes(id) || (unrecorded.includes(id) && !unseen.includes(id)));
}

/** Why the work cannot be put forward as it is, for the agent. */
export async function faultIn(
  checkout: Checkout,
  { base, conflicts = [] }: Attempt,
  { head, foreign }: AgentsWork,
): Promise<string | undefined> {
  if (foreign) {
    return (
      `The commit ${shortId(foreign)} is not this task's, and only your own are judged. Put your own commits alone on ` +
      `${shortId(base)}, and take nothing from other branches: loopgate merges your work later.`
    );
  }
  const changes = await changesBetween(checkout, base, head);
  const nested = changes
    .filter(({ mode, before }) => mode === GITLINK && before.mode !== GITLINK)
    .map(({ path }) => path);
  if (nested.length > 0 && !changes.some(({ path }) => path === '.gitmodules'))
    return `A git repository of its own is committed in place of its files, at ${namePaths(nested)}. Run \`git rm --cached\` on it, and move its .git folder away.`;
  if (conflicts.length === 0) return undefined;
  const search = ['--literal-pathspecs', 'grep', '-lzE', '^(<{7}|>{7}) [0-9a-f]{40}', head, '--', ...conflicts];
  const marked = (await checkout.read(search).catch(emptyOnExit(1))).split('\0').filter(Boolean);
  return marked.length > 0
    ? `Conflict markers are still in ${namePaths(marked.map((name) => name.slice(head.length + 1)))}.`
    : undefined;
}
