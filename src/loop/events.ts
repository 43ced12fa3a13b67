import type { Decision } from '../../schemas/decision.js';
import type { Goal } from '../../schemas/goal.js';
import type { Review } from '../../schemas/review.js';
import type { Criterion } from '../../schemas/turn.js';

/** What the loop has to say, since it prints nothing. Any text may be the agent's. Later releases may add types. */
export type LoopEvent = Happening & {
  /** In a list, the id of the task that it is about. */
  task?: string;
};

type Happening =
  | { type: 'notice' | 'warning'; text: string }
  /** Repeated while a step takes its time. */
  | { type: 'waiting'; what: string }
  | { type: 'base_tried'; criterion: Criterion; decision: Decision }
  | { type: 'task_started'; id: string; title: string; position: number; total: number }
  | { type: 'goal_started' | 'turn_started'; goal: Goal }
  | { type: 'agent_output'; stream: 'stdout' | 'stderr'; text: string }
  /** `note` says why the turn made no claim. */
  | { type: 'turn_judged'; decision: Decision; note?: string }
  /** A decision that no turn of this run asked for: an interrupted turn's, a replay's, or the one after an approval. */
  | { type: 'caught_up'; decision: Decision }
  | { type: 'review_pending' | 'review_ended'; review: Review };

export type Emit = (event: LoopEvent) => void;
