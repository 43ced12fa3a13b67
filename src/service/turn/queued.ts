import type { Decision } from '../../../schemas/decision.js';
import type { PendingTurn, Tables } from '../../store/store.js';
import { RequestError } from '../../support/errors.js';
import type { Context } from '../context.js';
import { LEASE_MS } from '../lease.js';
import { type Raise, transactAndRaise } from '../raise.js';
import { judge } from './judge.js';
import { locate } from './locate.js';
import { planTurn } from './plan.js';
import { recordTurn, turnLocks } from './record.js';

export const TURN_TASK = 'turn';

/** The reason on a queued turn that could no longer be taken when its time came, as when its goal had ended. */
export const OVERTAKEN = 'TURN_OVERTAKEN';

const WITHDRAWAL_CHECK_MS = 200;

export function pendingLock(id: string): string {
  return `pending ${id}`;
}

/** Says for a few seconds that a process with this configuration lives, so that its turns are left to it. */
export async function upholdRules({ settings: { rules } }: Context, { leases }: Tables): Promise<void> {
  await leases.hold(`rules ${rules}`, rules, Date.now(), Date.now() + LEASE_MS);
}

/** Processes can share a store and not a configuration, as `serve` does with a `check` after the file was edited. */
async function isForAnother({ store, settings }: Context, { rules }: PendingTurn): Promise<boolean> {
  return rules !== settings.rules && (await store.leases.heldAt(Date.now())).includes(`rules ${rules}`);
}

/** Judges a turn from the run queue. If `stopping` fires, the turn stays queued for another process. */
export async function runQueuedTurn(context: Context, id: string, stopping: AbortSignal): Promise<void> {
  const { store } = context;
  const pending = await store.pending.get(id);
  if (!pending || (await isForAnother(context, pending))) return;
  const withdrawn = new AbortController();
  const watch = setInterval(async () => {
    if (!(await store.pending.get(id).catch(() => pending))) withdrawn.abort();
  }, WITHDRAWAL_CHECK_MS);

  // Progress is a courtesy, so a failure to store it does not fail the run.
  const report = (progress?: string): void => {
    const running = { ...pending, view: { ...pending.view, status: 'running' as const, progress } };
    store.transact([], (tables) => tables.pending.update(running)).catch(() => {});
  };

  try {
    const plan = await planTurn(context, pending.caller, { ...pending.turn, repo: pending.repo });
    report();
    const signal = AbortSignal.any([stopping, withdrawn.signal]);
    // Located again by id, since this replica may have yet to fetch the commits.
    const pinned = { claimed_done: true, head_ref: pending.commit, base_ref: pending.base };
    const place = await locate({ ...plan, turn: pinned }, signal);
    const judgement = await judge(context, plan, place, { signal, report });
    await settle(context, id, turnLocks(plan), (tables, raise) =>
      recordTurn(context, tables, raise, id, plan, judgement),
    );
  } catch (error) {
    if (withdrawn.signal.aborted || stopping.aborted) return;
    if (!(error instanceof RequestError)) throw error;
    await settle(context, id, [], async (tables) => {
      const decision = overtaken(pending, error.message);
      await tables.decisions.put(decision);
      return decision;
    });
  } finally {
    clearInterval(watch);
  }
}

/** Only the process that takes the turn off the queue records it, so it counts once however often it ran. */
async function settle(
  context: Context,
  id: string,
  locks: string[],
  record: (tables: Tables, raise: Raise) => Promise<Decision>,
): Promise<void> {
  const decision = await transactAndRaise(context, [pendingLock(id), ...locks], async (tables, raise) =>
    (await tables.pending.remove(id)) ? record(tables, raise) : undefined,
  );
  if (decision) context.observer.decided(decision);
}

function overtaken({ view, caller, repo, commit, base }: PendingTurn, cause: string): Decision {
  const created_at = new Date().toISOString();
  const ruling = { verdict: 'REFUSED' as const, reason: OVERTAKEN, summary: cause };
  return {
    ...ruling,
    id: view.id,
    created_at,
    caller: caller.name,
    claimed_done: true,
    repo,
    commit,
    base,
    duration_ms: 0,
  };
}
