import type { Decision } from '../../schemas/decision.js';
import type { Goal } from '../../schemas/goal.js';
import type { Turn } from '../../schemas/turn.js';
import { bookkeepingMatcher } from '../paths/bookkeeping.js';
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
  snapshotAsUser?: boolean;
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
  { goal, snapshot, snapshotSubject, snapshotAsUser, ...options }: WorkOptions,
): Promise<Decision> {
  const commit = await (snapshot
    ? checkout.snapshot(oneLine(snapshotSubject ?? '') || SNAPSHOT_SUBJECT, { asUser: snapshotAsUser })
    : checkout.head());
  const repo = turn.repo ?? goal?.repo ?? (await findRepo(client, checkout));
  const base = turn.base_ref && (await locateBase(client, checkout, repo, turn.base_ref));
  await shareCommit(client, checkout, { repo, commit, base: base ?? goal?.base });
  const decision = await client.adjudicate({ ...turn, repo, base_ref: base, head_ref: commit }, options);
  const unjudged = snapshot || decision.verdict !== 'NOT_YET' ? undefined : await describeUncommitted(checkout);
  if (!unjudged) return decision;
  const reminder = `Only commits are judged, and there are ${unjudged}. Commit what belongs to the work.`;
  return { ...decision, feedback: [decision.feedback, reminder].filter(Boolean).join('\n\n') };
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

/** Such as `uncommitted changes to 2 paths ("a.js", "b.js")`, or nothing where only bookkeeping has changed. */
export async function describeUncommitted(
  checkout: Checkout,
  except: readonly string[] = [],
): Promise<string | undefined> {
  const isBookkeeping = bookkeepingMatcher();
  const paths = (await checkout.uncommitted()).filter(
    (path) => !isBookkeeping(path.replace(/\/$/, '')) && !except.includes(path),
  );
  if (paths.length === 0) return undefined;
  const shown = paths.slice(0, PATHS_SHOWN).map((path) => quote(path, 100));
  if (paths.length > PATHS_SHOWN) shown.push('…');
  return `uncommitted changes to ${counted(paths.length, 'path')} (${shown.join(', ')})`;
}
