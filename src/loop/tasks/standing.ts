import { DEFAULT_MAX_TURNS, type Goal } from '../../../schemas/goal.js';
import { shortId } from '../../support/text.js';

export type TaskStatus = 'witnessed' | 'awaiting_review' | 'exhausted' | 'skipped';

export interface Standing {
  status: TaskStatus;
  /** What became of it, in a sentence. */
  why: string;
  /** What the list as a whole still lacks because of it. */
  lacks?: 'ruling' | 'work';
  /** Only a person can move it on. */
  isStuck?: boolean;
  /** Tasks that come after it may start. */
  isFoundation?: boolean;
  /** It can be worked on now, for so many turns. */
  turnsToGive?: number;
}

export interface Facts {
  /** Its goals, oldest first. */
  goals: Pick<Goal, 'id' | 'status' | 'turns' | 'max_turns' | 'review' | 'witnessed_commit'>[];
  /** The branch has its last goal's witnessed or appealed work. */
  isInBranch?: boolean;
  /** It has that work only as rebased commits, without the goal's base. */
  isRewritten?: boolean;
  ticked?: boolean;
  passedOver?: string;
  needs?: { id: string; standing?: Standing }[];
  fresh?: boolean;
  maxTurns?: number;
}

const stuck = (why: string): Standing => ({ status: 'skipped', why, lacks: 'work', isStuck: true });

export function standingOf(facts: Facts): Standing {
  const { goals, isInBranch, isRewritten, ticked, passedOver, needs = [], fresh } = facts;
  const goal = goals.at(-1);
  if (goal?.status === 'witnessed' && isInBranch) return { status: 'witnessed', why: 'Witnessed.', isFoundation: true };
  if (goal?.review && isInBranch) {
    const why = 'Its work is in the branch, and waits for a ruling.';
    return { status: 'awaiting_review', why, lacks: 'ruling', isFoundation: true };
  }
  if (ticked) return { status: 'skipped', why: 'Ticked at the start, so it was not checked.', isFoundation: true };
  if (goal?.review) return { status: 'awaiting_review', why: 'Set aside until a person answers.', lacks: 'ruling' };
  if (passedOver) return stuck(passedOver);
  if (goal?.status === 'witnessed' && !fresh) {
    const where = `It was witnessed at ${shortId(goal.witnessed_commit ?? '')}, which this branch does not have.`;
    return stuck(`${where} If it was merged in another form, tick it. To do it again, add --fresh.`);
  }
  if (isRewritten && goal?.status !== 'cancelled') {
    return stuck('Its work was never accepted, and has been rebased. Cancel its goal to go on from here.');
  }
  const turnsToGive = turnsLeft(facts);
  if (turnsToGive <= 0) {
    const why = isInBranch
      ? 'Out of turns, and its work, which was not accepted, is still in the branch. To drop the task, undo that work, cancel its goal, and take it off the list.'
      : 'Out of turns.';
    return { status: 'exhausted', why, lacks: 'work', isStuck: true };
  }
  const unmet = needs.filter(({ standing }) => !standing?.isFoundation);
  if (unmet.length > 0) {
    const lacks = unmet.every(({ standing }) => standing?.lacks === 'ruling') ? 'ruling' : 'work';
    return {
      status: 'skipped',
      why: `It comes after ${unmet.map(({ id }) => id).join(', ')}, which is not done.`,
      lacks,
    };
  }
  const started = isInBranch ? 'Its appealed work is in the branch, and was not accepted.' : 'It is not finished.';
  return {
    status: 'skipped',
    why: goal ? `${started} The next run takes it up.` : 'Not reached.',
    lacks: 'work',
    turnsToGive,
  };
}

/** --max-turns is for a task in all its goals, so the same command again gives a spent task no more. */
function turnsLeft({ goals, maxTurns }: Facts): number {
  const goal = goals.at(-1);
  if (!goal || goal.status === 'witnessed' || goal.status === 'cancelled') return maxTurns ?? DEFAULT_MAX_TURNS;
  return Math.max((maxTurns ?? 0) - turnsSpent(goals), goal.max_turns - goal.turns);
}

export function turnsSpent(goals: Facts['goals']): number {
  return goals.reduce((sum, { turns }) => sum + turns, 0);
}
