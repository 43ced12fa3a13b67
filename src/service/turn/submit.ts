import { setTimeout as sleep } from 'node:timers/promises';
import { v7 as uuid } from 'uuid';
import type { Caller } from '../../../schemas/caller.js';
import type { PendingDecision } from '../../../schemas/decision.js';
import type { Turn } from '../../../schemas/turn.js';
import { StoreUnavailableError, type Tables } from '../../store/store.js';
import { RequestError } from '../../support/errors.js';
import type { Context } from '../context.js';
import { type Answer, findAnswer, isDecided } from '../decisions.js';
import { earlierUse, lockOn, oneAtATime, spend, type Ticket, ticketFor } from '../idempotency.js';
import { transactAndRaise, wake } from '../raise.js';
import { judge, runsJudgedCode } from './judge.js';
import { locate } from './locate.js';
import { type Plan, planTurn } from './plan.js';
import { OVERTAKEN, pendingLock, TURN_TASK, upholdRules } from './queued.js';
import { recordTurn, turnLocks } from './record.js';

const POLL_MS = 40;
const RETRY_AFTER_SECONDS = 5;

export interface Asking {
  idempotencyKey?: string;
  /** The caller would rather have a pending answer than wait for a test run. */
  respondAsync: boolean;
  /** Fires when the caller hangs up. The turn is then cancelled, and leaves no trace. */
  signal: AbortSignal;
}

export async function submitTurn(context: Context, caller: Caller, turn: Turn, asking: Asking): Promise<Answer> {
  const ticket = ticketFor(caller, 'adjudicate', asking.idempotencyKey, turn);
  for (;;) {
    const id = uuid();
    const answer = await oneAtATime(ticket, () => takeTurn(context, id, caller, turn, ticket, asking.signal));
    if (!isDecided(answer) && asking.respondAsync) return answer;
    const decision = await decisionOf(context, caller, answer, asking.signal).catch(async (error) => {
      if (asking.signal.aborted && answer.id === id) await withdraw(context, id, ticket);
      throw asking.signal.aborted ? asking.signal.reason : error;
    });
    if (decision) return decision;
    // It was a repeat, and the first caller hung up. The turn is now this caller's to make.
  }
}

async function takeTurn(
  context: Context,
  id: string,
  caller: Caller,
  turn: Turn,
  ticket: Ticket | undefined,
  signal: AbortSignal,
): Promise<Answer> {
  // The key is looked up after the plan: the first use of it may be what ended the goal.
  const planning = planTurn(context, caller, turn);
  await Promise.allSettled([planning]);
  const earlier = await earlierAnswer(context.store, caller, ticket);
  if (earlier) return earlier;
  const plan = await planning;
  const place = turn.claimed_done || plan.lane || plan.goal ? await locate(plan, signal) : undefined;
  if (place && !place.obstacle && runsJudgedCode(context, plan)) return enqueue(context, id, plan, place, ticket);

  const judgement = await judge(context, plan, place, { signal });
  const answer = await transactAndRaise(context, [...turnLocks(plan), ...lockOn(ticket)], async (tables, raise) => {
    const raced = await earlierAnswer(tables, caller, ticket);
    if (raced) return raced;
    await spend(tables, ticket, { decision: id });
    return recordTurn(context, tables, raise, id, plan, judgement);
  });
  if (answer.id === id && isDecided(answer)) context.observer.decided(answer);
  return answer;
}

async function earlierAnswer(tables: Tables, caller: Caller, ticket?: Ticket): Promise<Answer | undefined> {
  const id = (await earlierUse(tables, ticket))?.decision;
  return id === undefined ? undefined : findAnswer(tables, caller, id);
}

async function enqueue(
  context: Context,
  id: string,
  plan: Plan,
  place: { commit: string; base?: string },
  ticket?: Ticket,
): Promise<Answer> {
  const { caller, turn, repo, lane } = plan;
  const { runConcurrency, maxWaitingRuns, rules } = context.settings;
  const answer = await context.store.transact(['run queue', ...lockOn(ticket)], async (tables) => {
    const raced = await earlierAnswer(tables, caller, ticket);
    if (raced) return raced;
    if ((await tables.pending.all()).length >= runConcurrency + maxWaitingRuns) {
      throw new RequestError(503, 'The queue of test runs is full. Ask again shortly.', RETRY_AFTER_SECONDS);
    }
    const view: PendingDecision = { id, status: 'queued', created_at: new Date().toISOString() };
    await tables.pending.add({
      view,
      caller,
      turn,
      repo: repo.name,
      lane,
      commit: place.commit,
      base: place.base,
      rules,
    });
    await upholdRules(context, tables);
    await spend(tables, ticket, { decision: id });
    return view;
  });
  if (answer.id === id) wake(context, TURN_TASK, id);
  return answer;
}

/** Waits on the store, since any replica may be running the turn. Undefined where it was withdrawn. */
async function decisionOf(
  { store }: Context,
  caller: Caller,
  first: Answer,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  let answer: Answer | undefined = first;
  while (answer && !isDecided(answer)) {
    await sleep(POLL_MS, undefined, { signal });
    answer = await findAnswer(store, caller, first.id).catch((error) => {
      // The turn is stored and will count, so an error now would only bring a second one.
      if (error instanceof StoreUnavailableError) return first;
      throw error;
    });
  }
  if (answer?.reason === OVERTAKEN && !answer.request) throw new RequestError(409, answer.summary ?? '');
  return answer;
}

function withdraw({ store }: Context, id: string, ticket?: Ticket): Promise<void> {
  return store.transact([pendingLock(id), ...lockOn(ticket)], async (tables) => {
    if ((await tables.pending.remove(id)) && ticket) await tables.receipts.remove(ticket.key);
  });
}
