import type { Decision } from '../../schemas/decision.js';
import type { Goal } from '../../schemas/goal.js';
import type { Turn } from '../../schemas/turn.js';
import { bookkeepingMatcher } from '../project/roles/bookkeeping.js';
import { counted, oneLine, quote } from '../support/text.js';
import { Checkout } from './checkout.js';
import type { AdjudicateOptions, LoopgateClient } from './client.js';
import { findRepo, shareCommit } from './share.js';

export interface CheckoutOptions extends AdjudicateOptions {
  /** Judge the working tree, as a temporary commit, in place of HEAD. */
  snapshot?: boolean;
  /** That commit's subject, which `commit-audit` holds against its diff. By default it claims a change to the code. */
  snapshotSubject?: string;
}

interface WorkOptions extends CheckoutOptions {
  goal?: Goal;
}

export type CheckoutTurn = Omit<Turn, 'head_ref'>;

const SNAPSHOT_SUBJECT = 'fix: uncommitted work';
const PATHS_SHOWN = 5;

/** Judges a turn on the checkout that holds `folder`, after sending the service the commits that it lacks. */
export async function judgeCheckout(
  client: LoopgateClient,
  folder: string,
  turn: CheckoutTurn,
  options: CheckoutOptions = {},
): Promise<Decision> {
  const checkout = await Checkout.open(folder);
  const goal = turn.goal ? await client.getGoal(turn.goal) : undefined;
  return judgeWork(client, checkout, turn, { ...options, goal });
}

/** As `judgeCheckout`, for a caller that already holds the checkout and the goal. */
export async function judgeWork(
  client: LoopgateClient,
  checkout: Checkout,
  turn: CheckoutTurn,
  { goal, snapshot, snapshotSubject, ...options }: WorkOptions,
): Promise<Decision> {
  const work = await (snapshot
    ? checkout.snapshot(oneLine(snapshotSubject ?? '') || SNAPSHOT_SUBJECT)
    : checkout.head());
  const commit = goal ? await onMovedBase(checkout, goal, work) : work;
  const repo = turn.repo ?? goal?.repo ?? (await findRepo(client, checkout));
  const base = turn.base_ref && (await locateBase(client, checkout, repo, turn.base_ref));
  await shareCommit(client, checkout, { repo, commit, base: base ?? goal?.base });
  const decision = await client.adjudicate({ ...turn, repo, base_ref: base, head_ref: commit }, options);
  return snapshot || decision.verdict !== 'NOT_YET'
    ? decision
    : withReminder(decision, await describeUncommitted(checkout));
}

export function withReminder(decision: Decision, unjudged?: string): Decision {
  if (!unjudged) return decision;
  const reminder = `Only commits are judged, and there are ${unjudged}. Commit what belongs to the work.`;
  return { ...decision, feedback: [decision.feedback, reminder].filter(Boolean).join('\n\n') };
}

/**
 * Where other people's commits came on top of the agent's, the goal's base was moved to a commit beside the branch, which
 * has theirs alone. The work is then judged as a child of that base.
 */
async function onMovedBase(checkout: Checkout, { base, amendments }: Goal, work: string): Promise<string> {
  const beside = amendments.some((amendment) => amendment.base === base) && (await checkout.resolve(`${base}^`));
  if (!beside || (await checkout.isAncestor(base, work)) || !(await checkout.isAncestor(beside, work))) return work;
  const message = await checkout.read(['rev-list', '-1', '--no-commit-header', '--format=%B', work]);
  return checkout.commitTree(await checkout.treeOf(work), [base], message);
}

/** A revision means what it means in the checkout. One that is unknown there is left for the service to resolve. */
export async function locateBase(
  client: LoopgateClient,
  checkout: Checkout,
  repo: string,
  revision: string,
): Promise<string> {
  const commit = await checkout.resolve(revision);
  if (commit) await shareCommit(client, checkout, { repo, commit });
  return commit ?? revision;
}

export async function describeUncommitted(checkout: Checkout): Promise<string | undefined> {
  return describeChanges(await checkout.uncommitted());
}

/** Such as `uncommitted changes to 2 paths ("a.js", "b.js")`, or nothing where only bookkeeping has changed. */
export function describeChanges(changed: readonly string[]): string | undefined {
  const isBookkeeping = bookkeepingMatcher();
  const paths = changed.filter((path) => !isBookkeeping(path.replace(/\/$/, '')));
  return paths.length > 0 ? `uncommitted changes to ${namePaths(paths)}` : undefined;
}

export function namePaths(paths: readonly string[]): string {
  const shown = paths.slice(0, PATHS_SHOWN).map((path) => quote(path, 100));
  if (paths.length > PATHS_SHOWN) shown.push('…');
  return `${counted(paths.length, 'path')} (${shown.join(', ')})`;
}
