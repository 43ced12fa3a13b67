import { type Goal, MAX_TASK_LENGTH } from '../../../schemas/goal.js';
import { kindOf, runsTests } from '../../client/criterion.js';
import { locateBase } from '../../client/judge-checkout.js';
import { clip, oneLine } from '../../support/text.js';
import type { Ending } from '../ending.js';
import { UnusableHoldoutError } from '../holdout/files.js';
import { holdoutFor } from '../holdout/prepare.js';
import { amendToOptions } from '../rules.js';
import { reviewsOf, rulingsIn } from '../rulings.js';
import { Turns } from '../turns.js';
import { isUnfinished, lastRunFile } from '../unfinished.js';
import { noteStart, type Start } from './branches.js';
import { goalIdOf, type KeyedTask } from './identity.js';
import { hasLaterWork, objectionForLaterWork } from './later-work.js';
import type { ListRun } from './list-run.js';
import { taskPrompt } from './prompt.js';
import { settle } from './settle.js';
import { paragraphs, textOf } from './task.js';

const SETTLED = ['witnessed', 'awaiting_review', 'exhausted', 'cancelled'];

/** Works on a task from the checkout as it is. Gives an ending where the whole list must stop. */
export async function startTask(run: ListRun, task: KeyedTask, turns: number): Promise<Ending | undefined> {
  const { session, journal } = run;
  announce(run, task);
  const start = await noteStart(session.checkout);
  const earlier = run.goalsOf(task).at(-1);
  // From an older base, the work of the tasks in between would pass for this one's. So a goal goes on only where it must.
  if (earlier && isUnfinished(earlier) && (earlier.base === start.commit || (await run.workOf(earlier)))) {
    const goal = await amendToOptions(session, earlier, earlier.turns + turns);
    await journal.write({ current: { goal: goal.id, start } });
    return takeTurns(run, task, goal, start);
  }
  let goal: Goal;
  try {
    goal = await pin(run, task, start, turns);
  } catch (error) {
    if (!(error instanceof UnusableHoldoutError) || session.budget.whySpent()) throw error;
    session.emit({ type: 'notice', text: `${error.message} The task is skipped.` });
    run.passedOver.set(task.id, `No turn was spent on it. ${oneLine(error.message, 600)}`);
    return undefined;
  }
  if (earlier && isUnfinished(earlier)) await session.patientClient.cancelGoal(earlier.id);
  return takeTurns(run, task, goal, start);
}

/** Goes on with the task that an earlier run left in the checkout. */
export async function resumeTask(run: ListRun, task: KeyedTask, goal: Goal, start: Start): Promise<Ending | undefined> {
  announce(run, task);
  return takeTurns(run, task, goal.status === 'open' ? await amendToOptions(run.session, goal) : goal, start);
}

function placeOf(run: ListRun, task: KeyedTask): { position: number; total: number } {
  const toDo = run.tasks.filter((one) => one === task || !one.ticked || run.goalsOf(one).length > 0);
  return { position: toDo.indexOf(task) + 1, total: toDo.length };
}

function announce(run: ListRun, task: KeyedTask): void {
  run.session.emit({ type: 'task_started', id: task.id, title: task.title, ...placeOf(run, task) });
}

async function pin(run: ListRun, task: KeyedTask, start: Start, max_turns: number): Promise<Goal> {
  const { session, journal, list, repo } = run;
  const { patientClient: client, checkout, options } = session;
  const goals = run.goalsOf(task);
  const earlier = goals.at(-1);
  const base = await locateBase(client, checkout, repo, start.commit);
  const holdout =
    run.holdouts.get(task.id) ?? (earlier?.holdout_files ? await client.getHoldout(earlier.id) : undefined);
  const criteria = task.criteria ?? run.criteria;
  const heldOut =
    runsTests(criteria) &&
    (await holdoutFor(session, {
      repo,
      base,
      task: paragraphs(task.introduction, textOf(task)),
      env: { LOOPGATE_TASK: task.id },
      holdout,
      feedback: task.holdoutFeedback ?? earlier?.holdout_feedback,
    }));
  const id = goalIdOf(list, task, goals.length + 1);
  const globs = [earlier?.allow_test_changes, options.allowTestChanges, task.allowTestChanges];
  await journal.write({ current: { goal: id, start } });
  return client.pinGoal(id, {
    repo,
    base,
    criteria,
    task: clip(textOf(task), MAX_TASK_LENGTH),
    list,
    list_place: { ...placeOf(run, task), title: run.file.title && oneLine(run.file.title) },
    lane: options.lane ?? session.ownLane,
    max_turns,
    allow_test_changes: [...new Set(globs.flatMap((some) => some ?? []))],
    ...heldOut,
  });
}

async function takeTurns(run: ListRun, task: KeyedTask, goal: Goal, start: Start): Promise<Ending | undefined> {
  const { session } = run;
  await lastRunFile(session).write({ goal, config: session.configDigest });
  session.emit({ type: 'goal_started', goal });
  const isUnderLaterWork = await hasLaterWork(session, goal, start.commit);
  const turns = new Turns(session, goal, {
    task: await promptFor(run, task, goal, isUnderLaterWork),
    env: { LOOPGATE_TASK: task.id },
    // An audit needs a subject that claims something.
    commitSubject: `${goal.criteria.some((one) => kindOf(one) === 'commit-audit') ? 'fix: ' : ''}${task.title}`,
    objection: isUnderLaterWork ? () => objectionForLaterWork(session, start.commit) : undefined,
  });
  const ending = await turns.run();
  if (!SETTLED.includes(ending.outcome)) return ending;
  if (ending.outcome === 'cancelled')
    run.passedOver.set(task.id, 'Its goal was cancelled. The next run starts it anew.');
  await settle(run, turns.goal, task.id);
  return undefined;
}

async function promptFor(run: ListRun, task: KeyedTask, goal: Goal, isUnderLaterWork: boolean): Promise<string> {
  const goals = run.goalsOf(task);
  const earlier = await Promise.all(
    goals.filter(({ id }) => id !== goal.id).map(({ id }) => reviewsOf(run.session, id)),
  );
  const others = run.tasks.flatMap((other, at) => {
    const standing = run.standings.get(other.id);
    const isEarlier = at < run.tasks.indexOf(task) || run.goalsOf(other).length > 0;
    return standing && isEarlier && other !== task ? { task: other, standing } : [];
  });
  const branch = goals.flatMap(({ id }) => run.journal.entries.branches[id]?.name ?? []).at(-1);
  return taskPrompt({ task, others, branch, rulings: rulingsIn(earlier.flat()), isUnderLaterWork });
}
