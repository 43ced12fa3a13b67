import { isWithinShare, nextPosition } from '../../queue/queue.js';
import type { Tables } from '../../store/store.js';
import type { PendingTurn } from '../../store/tables/pending.js';
import { RequestError } from '../../support/errors.js';
import type { Context } from '../context.js';
import { LEASE_MS } from '../lease.js';

export const TURN_TASK = 'turn';
export const QUEUE_LOCK = 'run queue';

const RETRY_AFTER_SECONDS = 5;

export class QueueFullError extends RequestError {
  constructor(cause: string) {
    super(503, `${cause} Ask again shortly.`, RETRY_AFTER_SECONDS);
  }
}

export function pendingLock(id: string): string {
  return `pending ${id}`;
}

/** Call it under `QUEUE_LOCK`. */
export async function requireRoom({ settings }: Context, tables: Tables, caller: string, repo: string): Promise<void> {
  const capacity = settings.runConcurrency + settings.maxWaitingRuns;
  const queue = await tables.pending.all();
  if (queue.length >= capacity) throw new QueueFullError('The queue of test runs is full.');
  if (settings.queueIsShared && !isWithinShare(queue, { caller, repo }, capacity))
    throw new QueueFullError(`This token's share of the queue of test runs for ${repo} is full.`);
}

/** Adds a turn, whether or not there is room. Gives its position, for `wake`. */
export async function addToQueue(context: Context, tables: Tables, turn: PendingTurn): Promise<number> {
  const position = nextPosition(await tables.pending.all(), { caller: turn.caller.name, repo: turn.repo });
  await tables.pending.add({ ...turn, rules: context.settings.rules }, position);
  await upholdRules(context, tables);
  return position;
}

/** Says for a few seconds that a process with this configuration lives, so that its turns are left to it. */
export async function upholdRules({ settings: { rules } }: Context, { leases }: Tables): Promise<void> {
  await leases.hold(`rules ${rules}`, rules, Date.now(), Date.now() + LEASE_MS);
}
