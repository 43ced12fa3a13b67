import type { Page } from '../../../schemas/common.js';
import type { Decision, DecisionQuery } from '../../../schemas/decision.js';
import type { Scope } from './scope.js';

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
