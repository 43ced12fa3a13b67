import type { Caller } from '../../schemas/caller.js';
import type { Page, PageQuery } from '../../schemas/common.js';
import type { Decision, DecisionQuery, PendingDecision } from '../../schemas/decision.js';
import type { GoalQuery } from '../../schemas/goal.js';
import type { Holdout } from '../../schemas/holdout.js';
import type { CycleRecord, LaneQuery, LaneState } from '../../schemas/lane.js';
import type { ListQuery } from '../../schemas/list.js';
import type { Delivery, DeliveryQuery } from '../../schemas/notification.js';
import type { ReviewQuery } from '../../schemas/review.js';
import type { Turn } from '../../schemas/turn.js';
import type { GoalRecord } from '../goals/goal.js';
import type { Lane } from '../lanes/lane.js';
import type { ListRecord } from '../lists/list.js';
import type { ReviewEvidence, ReviewRecord } from '../reviews/review.js';

/** Every call rejects with this while the store cannot be reached or written. Later calls may succeed. */
export class StoreUnavailableError extends Error {}

/** Other processes may use the same store, so whatever reads and then writes goes through `transact`. */
export interface Store extends Tables {
  /**
   * Runs `work` atomically: all of its writes are durable when this resolves, and none is kept if it throws. Two
   * transactions that share a lock name never overlap. `work` does no I/O but on the tables that it is given.
   */
  transact<T>(locks: readonly string[], work: (tables: Tables) => Promise<T>): Promise<T>;
  /** Resolves if a write would succeed now. */
  ping(): Promise<void>;
  close(): Promise<void>;
}

/** Times given as numbers are milliseconds since 1970. */
export interface Tables {
  readonly lanes: Lanes;
  readonly goals: Goals;
  readonly lists: Lists;
  readonly reviews: Reviews;
  readonly decisions: Decisions;
  readonly pending: PendingTurns;
  readonly receipts: Receipts;
  readonly outbox: Outbox;
  readonly bundles: Bundles;
  readonly leases: Leases;
}

/** Narrows a list to what one agent may see. In a pattern, `*` is any run of characters. */
export interface Scope {
  caller: string;
  lanes: readonly string[];
  repos: readonly string[];
}

export interface Lanes {
  get(id: string): Promise<Lane | undefined>;
  /** `before` is the lane as this transaction read it. Giving it saves a write. */
  put(lane: Lane, before?: Lane): Promise<void>;
  /** By id, unless the query names an order. */
  list(query: LaneQuery, scope?: Scope): Promise<Page<Lane>>;
  /** With its alarms and cycles. */
  remove(id: string): Promise<void>;
  /** Only a lane's latest 200 cycles are kept. */
  addCycle(lane: string, cycle: CycleRecord): Promise<void>;
  /** Newest first. */
  cycles(lane: string, query: PageQuery): Promise<Page<CycleRecord>>;
  /** Watched lanes that are overdue at `now`, and whose period is no longer than `awakeMs`. */
  overdue(now: number, awakeMs: number): Promise<string[]>;
  /** Watched lanes whose period may begin after `time`. */
  watchedFromAfter(time: number): Promise<string[]>;
  alarms(): Promise<{ stalled: number; silent: number }>;
}

export interface Goals {
  get(id: string): Promise<GoalRecord | undefined>;
  put(record: GoalRecord): Promise<void>;
  /** Newest first. `since` and `until` bound the time of creation. */
  list(query: GoalQuery & { since?: number; until?: number }, scope?: Scope): Promise<Page<GoalRecord>>;
  /** Kept apart from the goal, so that no list or turn loads them for nothing. */
  addHoldout(id: string, holdout: Holdout): Promise<void>;
  holdoutOf(id: string): Promise<Holdout | undefined>;
  /** Goals whose approved work is to be queued again by `time`. */
  dueForJudging(time: number): Promise<string[]>;
  /** The id of the open goal that holds the lane. */
  openOn(lane: string): Promise<string | undefined>;
  /** Goals that have been retryable since before `time`, and whose refusal is not yet raised. */
  retryingBefore(time: number): Promise<string[]>;
  /** Removes some goals that ended before `time`, each with its decisions, reviews and held-out tests, but none on an escalated lane. */
  prune(time: number): Promise<number>;
}

export interface Lists {
  get(id: string): Promise<ListRecord | undefined>;
  put(record: ListRecord): Promise<void>;
  /** Newest first. */
  list(query: ListQuery): Promise<Page<ListRecord>>;
  /** Removes some lists that were last run before `time`, and that have no goal left. */
  prune(time: number): Promise<number>;
}

/** A review is written under its goal's lock, and is removed with its goal. */
export interface Reviews {
  get(id: string): Promise<ReviewRecord | undefined>;
  add(record: ReviewRecord, evidence: ReviewEvidence): Promise<void>;
  update(record: ReviewRecord): Promise<void>;
  evidenceOf(id: string): Promise<ReviewEvidence | undefined>;
  /** Newest first. */
  list(query: ReviewQuery, scope?: Scope): Promise<Page<ReviewRecord>>;
  /** Oldest first. */
  ofGoal(goal: string): Promise<ReviewRecord[]>;
  /** Lanes that wait for a ruling, and that no goal holds meanwhile. */
  waitingLanes(): Promise<string[]>;
}

/** `since` and `until` bound the time of creation. */
export interface LabelQuery {
  repo?: string;
  lane?: string;
  since?: number;
  until?: number;
}

export interface Decisions {
  get(id: string): Promise<Decision | undefined>;
  /** A decision that is put again keeps its place in the list. */
  put(decision: Decision): Promise<void>;
  /** Newest first. A cursor stays valid while decisions are added. */
  list(query: DecisionQuery, scope?: Scope): Promise<Page<Decision>>;
  /** Oldest first. */
  ofGoal(goal: string): Promise<Decision[]>;
  /** How many claims that name no goal have a `truth` label. */
  labelledWithoutGoal(query: LabelQuery): Promise<number>;
  /** Removes some decisions from before `time`, but none of a goal or of an escalated lane. */
  prune(time: number): Promise<number>;
}

/** A turn that waits in the run queue, pinned to the commits that it named when it arrived. */
export interface PendingTurn {
  view: PendingDecision;
  caller: Caller;
  turn: Turn;
  repo: string;
  lane?: string;
  commit: string;
  base?: string;
  /** The `Settings.rules` of the process that took it in. */
  rules?: string;
  /** Its Idempotency-Key. */
  keyed?: { key: string; fingerprint: string };
  /** How often a worker has begun it and not handed it back. */
  starts?: number;
}

/** A turn that was queued in format 1 has only its id and lane. */
export interface QueueEntry {
  id: string;
  /** The lowest runs first. */
  position: number;
  caller?: string;
  repo?: string;
  lane?: string;
  goal?: string;
}

export interface PendingTurns {
  get(id: string): Promise<PendingTurn | undefined>;
  add(turn: PendingTurn, position?: number): Promise<void>;
  /** Does nothing where the turn is gone. */
  update(turn: PendingTurn): Promise<void>;
  /** False where it was gone already. */
  remove(id: string): Promise<boolean>;
  /** By position, then oldest first. */
  all(): Promise<QueueEntry[]>;
  allIds(): Promise<string[]>;
  ofEndedGoals(): Promise<{ id: string; goal: string }[]>;
}

/** What an Idempotency-Key was first used for, and where its answer is. */
export interface Receipt {
  fingerprint: string;
  decision?: string;
  /** A copy of the decision, where retention removes that sooner than the key. */
  answer?: Decision;
  laneState?: LaneState;
}

export interface Receipts {
  get(key: string): Promise<Receipt | undefined>;
  put(key: string, receipt: Receipt, time: number): Promise<void>;
  remove(key: string): Promise<void>;
  prune(time: number): Promise<number>;
}

/** Deliveries that share a receiver and a stream go out in the order in which they were first put. */
export interface Outbox {
  get(id: string): Promise<Delivery | undefined>;
  put(delivery: Delivery): Promise<void>;
  /** Newest first. */
  list(query: DeliveryQuery): Promise<Page<Delivery>>;
  /** The oldest waiting delivery of each receiver and stream, oldest first. */
  heads(): Promise<Delivery[]>;
  head(receiver: string, stream: string): Promise<Delivery | undefined>;
  countFailed(): Promise<number>;
  /** Removes some that were delivered or dismissed, and were raised before `time`. */
  prune(time: number): Promise<number>;
}

export function streamOf({ notification: { data } }: Delivery): string {
  return data.lane ?? `goal/${data.goal}`;
}

export interface Bundles {
  add(repo: string, id: string, bytes: Buffer, time: number): Promise<void>;
  /** Ids, oldest first. */
  list(repo: string): Promise<string[]>;
  read(repo: string, id: string): Promise<Buffer | undefined>;
  /** Its first bytes. */
  readStart(repo: string, id: string, length: number): Promise<Buffer | undefined>;
  reposWithAnyBefore(time: number): Promise<string[]>;
  removeIfBefore(repo: string, id: string, time: number): Promise<boolean>;
}

/** Says which process is doing a piece of work. A process that dies stops renewing, and another takes over. */
export interface Leases {
  /** Takes or renews a lease of a few seconds. False where another owner's has not run out by `now`. */
  hold(name: string, owner: string, now: number, until: number): Promise<boolean>;
  release(name: string, owner: string): Promise<void>;
  heldAt(now: number): Promise<string[]>;
}
