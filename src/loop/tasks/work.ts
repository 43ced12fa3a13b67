import type { Goal } from '../../../schemas/goal.js';
import type { ListedAttempt, ListedTask } from '../../../schemas/list.js';
import { oneLine } from '../../support/text.js';
import { type Ending, notifyOfEnding } from '../ending.js';
import { UnusableHoldoutError } from '../holdout/files.js';
import { applyChange, replay } from '../replay.js';
import { amendToOptions } from '../rules.js';
import { reviewsOf, rulingsIn } from '../rulings.js';
import { Turns } from '../turns.js';
import { hasWork, lastKeptWork, UNCOMMITTED } from './aside.js';
import { cancel, type Footing, judgeReplay, type NewAttempt, pin, record } from './attempts.js';
import { standsOn } from './branch-check.js';
import { type ListRun, lastAttempt } from './list-run.js';
import { type TaskPromptParts, taskPrompt } from './prompt.js';
import { TaskWorkspace } from './workspace.js';

const SETTLED = ['witnessed', 'awaiting_review', 'exhausted', 'cancelled'];

interface Boarded {
  goal: Goal;
  /** How its earlier work came to be in the workspace. */
  carried?: TaskPromptParts['carried'];
}

/** Gives a task its agent's turns, from `footing`. Gives an ending where the whole list must stop. */
export async function workOn(
  run: ListRun,
  task: ListedTask,
  footing: Footing,
  lane: string,
): Promise<Ending | undefined> {
  const session = run.sessionFor(task);
  const { key, id } = task;
  session.emit({ type: 'task_started', id, title: run.written(key).title, ...placeOf(run, task) });
  const boarded = await board(run, task, footing, lane).catch(async (error: unknown) => {
    if (!(error instanceof UnusableHoldoutError) || session.budget.whySpent()) throw error;
    session.emit({ type: 'notice', text: `${error.message} The task is skipped.` });
    await run.update(key, (attempts) => ({
      attempts,
      passed_over: `No turn was spent on it. ${oneLine(error.message, 600)}`,
    }));
  });
  if (!boarded) return undefined;
  const { goal, carried } = boarded;
  if (goal.status !== 'open' || goal.review) return void (await run.updateLast(key, {}));

  session.emit({ type: 'goal_started', goal });
  const prompt = await promptFor(run, run.task(key), carried);
  const place = await TaskWorkspace.open(run, run.task(key), goal);
  const ending = await new Turns(session, goal, { task: prompt, place }).run();
  await place.close();
  if (!SETTLED.includes(ending.outcome)) return { ...ending, at: goal.id };
  if (ending.reason === 'no_progress') {
    await run.updateLast(key, { obstacle: { kind: 'no_progress', detail: ending.why } });
    await cancel(run, goal.id);
    await notifyOfEnding(session, ending, { goal: goal.id });
  }
  const last = lastAttempt(run.task(key));
  const where = hasWork(last) ? ` Its work is on the branch ${last.branch}.` : '';
  if (ending.outcome !== 'witnessed') session.emit({ type: 'notice', text: `${ending.why}${where}` });
  return undefined;
}

/** Makes the attempt that the agent is to work on. Its base never holds work of this task, and its range no other work. */
async function board(run: ListRun, task: ListedTask, footing: Footing, lane: string): Promise<Boarded> {
  const { session } = run;
  const { patientClient: client, checkout } = session;
  const last = task.attempts.at(-1);
  const { commit, behind } = footing;
  const begin = async (work: Omit<NewAttempt, 'goal' | 'behind'>, judged?: Goal): Promise<Goal> => {
    const goal = judged ?? (await pin(run, task, footing, { lane }));
    await record(run, task, { goal, behind, ...work, working: true });
    return goal;
  };
  if (!last || !isWorthCarrying(last)) return { goal: await begin({ head: commit }) };

  if (last.status === 'open' && !last.review && (await standsOn(checkout, last, commit))) {
    const earlier = await client.getGoal(last.goal);
    const goal = await amendToOptions(session, earlier, earlier.turns + task.turns_left);
    await run.updateLast(task.key, { obstacle: undefined }, true);
    return {
      goal,
      carried: hasWork(last) ? { isMoved: Boolean(goal.continues) } : undefined,
    };
  }
  const head = await replay(checkout, last, commit);
  const claim = typeof head === 'string' && head !== commit && (await claimOf(run, last));
  if (claim) {
    const goal = await judgeReplay(run, task, footing, head, { ...claim, lane });
    return { goal: await begin({ head, isReplay: true }, goal), carried: { isMoved: true } };
  }
  const files = last.status === 'witnessed' ? last.head : (last.uncommitted ?? last.head);
  const { tree, conflicts } = await applyChange(checkout, { base: last.base, head: files }, commit);
  const start = typeof head === 'string' && !conflicts ? head : commit;
  const uncommitted =
    tree === (await checkout.treeOf(start)) ? undefined : await checkout.commitTree(tree, [start], UNCOMMITTED);
  // Where a commit could not be replayed, the earlier branch is all that still has it.
  const isReplay = start === head && !conflicts && !last.uncommitted;
  const marked =
    conflicts || last.conflicts ? [...new Set([...(last.conflicts ?? []), ...(conflicts ?? [])])] : undefined;
  const goal = await begin({ head: start, uncommitted, conflicts: marked, isReplay });
  return { goal, carried: (uncommitted ?? start) === commit ? undefined : { isMoved: true, conflicts } };
}

/** An agent that spent its turns or went nowhere starts anew. */
function isWorthCarrying({ status, turns, dropped, landed }: ListedAttempt): boolean {
  if (dropped || landed || !status || status === 'cancelled') return false;
  return status !== 'exhausted' || turns === 0;
}

/** The claim that stands on an attempt's head. Work that the agent has not put forward is never judged without it. */
async function claimOf({ session }: ListRun, attempt: ListedAttempt): Promise<{ appeal?: string } | undefined> {
  if (attempt.status === 'witnessed') return {};
  const [latest] = (await session.patientClient.listDecisions({ goal: attempt.goal, limit: 1 })).items;
  if (!latest?.claimed_done || latest.commit !== attempt.head) return undefined;
  return attempt.review || (latest.replay && !latest.review) ? { appeal: latest.appeal } : undefined;
}

async function promptFor(run: ListRun, task: ListedTask, carried: Boarded['carried']): Promise<string> {
  const earlier = task.attempts.slice(0, -1);
  const reviews = await Promise.all(earlier.map(({ goal }) => reviewsOf(run.session, goal)));
  const place = run.tasks.findIndex(({ key }) => key === task.key);
  const { behind } = lastAttempt(task);
  const others = run.tasks
    .filter((other, at) => at !== place && (at < place || other.attempts.length > 0))
    .map(({ key, state }) => ({ title: run.written(key).title, state, isBeneath: behind.includes(key) }));
  const branch = lastKeptWork(earlier)?.branch;
  return taskPrompt({
    task: run.written(task.key),
    others,
    carried,
    branch: carried ? undefined : branch,
    rulings: rulingsIn(reviews.flat()),
  });
}

function placeOf(run: ListRun, task: ListedTask): { position: number; total: number } {
  const toDo = run.tasks.filter(({ state }) => state !== 'ticked');
  return { position: toDo.findIndex(({ key }) => key === task.key) + 1, total: toDo.length };
}
