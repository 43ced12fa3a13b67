import { setTimeout as sleep } from 'node:timers/promises';
import type { Review } from '../../schemas/review.js';
import { ignoring } from '../client/errors.js';
import { allPages } from '../support/pages.js';
import type { Session } from './session.js';

const POLL_MS = 1000;

/** A goal's reviews, oldest first. */
export async function reviewsOf({ patientClient }: Session, goal: string): Promise<Review[]> {
  return (await allPages((page) => patientClient.listReviews({ ...page, goal }))).reverse();
}

/** A goal's rulings as the agent is to hear them. */
export async function rulingsOn(session: Session, goal: string): Promise<string[]> {
  return (await reviewsOf(session, goal)).flatMap(({ feedback }) => feedback ?? []);
}

/** Puts a goal's pending review to the person who is there, or else waits for a ruling. False if none came. */
export async function awaitRuling(session: Session, goal: string, id: string, waitMs: number): Promise<boolean> {
  const { patientClient: client, options, emit } = session;
  const review = await client.getReview(id);
  if (review.status === 'pending') {
    emit({ type: 'review_pending', review });
    const isOver = async (): Promise<boolean> => (await client.getGoal(goal)).review?.id !== id;
    if (options.askForRuling) await ask(session, review, isOver);
    else await waitUntil(session, isOver, waitMs);
  }
  const current = await client.getReview(id);
  if (current.status === 'pending') return false;
  emit({ type: 'review_ended', review: current });
  return true;
}

export async function waitUntil(
  { budget, emit, signal }: Session,
  isOver: () => Promise<boolean>,
  waitMs: number,
): Promise<boolean> {
  const deadline = Date.now() + budget.within(waitMs);
  while (Date.now() < deadline) {
    emit({ type: 'waiting', what: 'waiting for a ruling' });
    await sleep(Math.min(POLL_MS, deadline - Date.now()), undefined, { signal });
    if (await isOver()) return true;
  }
  return false;
}

/** The person may rule from elsewhere, such as a phone, and then the question is withdrawn. */
async function ask(session: Session, review: Review, isOver: () => Promise<boolean>): Promise<void> {
  const { patientClient: client, options } = session;
  const answered = new AbortController();
  const signal = AbortSignal.any([session.signal, answered.signal]);
  const watch = async (): Promise<undefined> => {
    do await sleep(POLL_MS, undefined, { signal });
    while (!(await isOver()));
    return undefined;
  };
  const ruling = await Promise.race([options.askForRuling?.(review, signal), watch()]).finally(() => answered.abort());
  if (ruling) await client.ruleOnReview(review.id, ruling).catch(ignoring(409));
}
