import type { Doubt } from './doubt.js';
import { keyOf } from './weigh.js';

/** What a goal remembers of the rulings on it. */
export interface RulingHistory {
  /** Who approved each doubt, by its key. */
  approvals: Record<string, string>;
  /** The keys of each rejected review's doubts. */
  rejections: string[][];
  /** The newest ruling. Each turn may be a fresh agent, so every later feedback repeats it. */
  latest?: { review: string; feedback: string };
}

export const NO_RULINGS: RulingHistory = { approvals: {}, rejections: [] };

/**
 * The doubts of each rejected review that stands whole. One that is partly undone can be appealed again, since a person
 * often rejects a review for just one of its items.
 */
export function rejectedAmong(standing: readonly Doubt[], { rejections }: RulingHistory): Doubt[] {
  const standingKeys = new Set(standing.map(keyOf));
  const rejected = new Set(rejections.filter((keys) => keys.every((key) => standingKeys.has(key))).flat());
  return standing.filter((doubt) => rejected.has(keyOf(doubt)));
}
