import type { Goal } from '../../../schemas/goal.js';
import { shortId } from '../../support/text.js';
import { reviewsOf } from '../rulings.js';
import type { Session } from '../session.js';

/** Whether `tip` may hold more than the goal's base and its own appealed work. */
export async function hasLaterWork(session: Session, goal: Goal, tip: string): Promise<boolean> {
  if (tip === goal.base) return false;
  return (await reviewsOf(session, goal.id)).find(({ appeal }) => appeal)?.commit !== tip;
}

/** The service guards the later tasks' tests only while their commits are in the history. */
export async function objectionForLaterWork({ checkout }: Session, tip: string): Promise<string | undefined> {
  if (await checkout.isAncestor(tip, 'HEAD')) return undefined;
  return `HEAD no longer descends from ${shortId(tip)}, so other tasks' commits would be lost. Go back to it, and add commits.`;
}
