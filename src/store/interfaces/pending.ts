import type { Caller } from '../../../schemas/caller.js';
import type { PendingDecision } from '../../../schemas/decision.js';
import type { Turn } from '../../../schemas/turn.js';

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
