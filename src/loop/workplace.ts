import type { Decision } from '../../schemas/decision.js';
import type { Goal } from '../../schemas/goal.js';
import type { CheckoutTurn } from '../client/judge-checkout.js';
import type { Agent } from './agent.js';
import type { Program } from './options.js';

/** What a turn did to the files. */
export interface Traces {
  isUnchanged: boolean;
  hasCommitted: boolean;
  /** Digests of what a claim would be judged by, and of all the files. Without them no turn counts as a repeat. */
  content?: { judged: string; all: string };
}

/** Where an agent works: the owner's own checkout for a single goal, or a workspace for a task of a list. */
export interface Workplace extends Pick<Agent, 'cwd' | 'env' | 'ifKilled'> {
  agent: Program;
  /** Gives the goal as the turn is to be judged by it. */
  beforeTurn(goal: Goal): Promise<Goal>;
  /** Called however the agent has ended. */
  afterTurn(): Promise<Traces>;
  /** Throws `UnsendableError` for a fault that the agent can put right. */
  submit(turn: CheckoutTurn, goal: Goal, onWait: (what: string) => void): Promise<Decision>;
}
