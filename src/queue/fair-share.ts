/** Whose a place in the queue is. Each token has a share for each repository. */
export interface Share {
  caller?: string;
  repo?: string;
}

type Place = Share & { position: number };

function heldBy(queue: readonly Place[], { caller, repo }: Share): Place[] {
  return queue.filter((place) => place.caller === caller && place.repo === repo);
}

/** A share may grow only while it holds fewer places than are free, so the busy ones always leave room for another. */
export function isWithinShare(queue: readonly Place[], share: Share, capacity: number): boolean {
  return heldBy(queue, share).length < capacity - queue.length;
}

/**
 * Where a new turn stands; the lowest runs first. A share's own turns are two apart and a newcomer starts one after the
 * front, so shares take turns, and none is passed over for ever.
 */
export function nextPosition(queue: readonly Place[], share: Share): number {
  if (queue.length === 0) return 0;
  const front = Math.min(...queue.map(({ position }) => position));
  return Math.max(front + 1, ...heldBy(queue, share).map(({ position }) => position + 2));
}
