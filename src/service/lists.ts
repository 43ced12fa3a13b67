import type { Caller } from '../../schemas/caller.js';
import type { Page } from '../../schemas/common.js';
import type { ListPlan, ListQuery, RunEnd, TaskList, TaskUpdate } from '../../schemas/list.js';
import { isRunning, type ListRecord, planned, released, renewed, withProgress } from '../lists/list.js';
import { type GoalFacts, listedTasks } from '../lists/standing.js';
import type { Tables } from '../store/store.js';
import { RequestError } from '../support/errors.js';
import { allPages } from '../support/pages.js';
import { chooseRepo } from './access.js';
import type { Context } from './context.js';

async function loadList({ lists }: Tables, id: string): Promise<ListRecord> {
  const record = await lists.get(id);
  if (!record) throw new RequestError(404, `There is no list named ${id}.`);
  return record;
}

export async function readList({ store }: Context, caller: Caller, id: string): Promise<TaskList> {
  return showList(store, caller, await loadList(store, id));
}

export async function listLists({ store }: Context, caller: Caller, query: ListQuery): Promise<Page<TaskList>> {
  const page = await store.lists.list(query);
  const items: TaskList[] = [];
  for (const record of page.items) items.push(await showList(store, caller, record));
  return { ...page, items };
}

export function startList(context: Context, caller: Caller, id: string, plan: ListPlan): Promise<TaskList> {
  chooseRepo(context, caller, plan.repo);
  return changeList(context, caller, id, async ({ lists }, time) => planned(await lists.get(id), id, plan, time));
}

export function renewLease(context: Context, caller: Caller, id: string, run: string): Promise<TaskList> {
  return changeAsHolder(context, caller, id, run, (list) => list);
}

export function updateTask(
  context: Context,
  caller: Caller,
  { id, key }: { id: string; key: string },
  { run, ...progress }: TaskUpdate,
): Promise<TaskList> {
  return changeAsHolder(context, caller, id, run, (list) => withProgress(list, key, progress));
}

export function endRun(context: Context, caller: Caller, id: string, end: RunEnd): Promise<TaskList> {
  return changeAsHolder(context, caller, id, end.run, (list) => released(list, end));
}

/** Only the run that holds the lease can write, so one that wakes up after it was replaced changes nothing. */
function changeAsHolder(
  context: Context,
  caller: Caller,
  id: string,
  run: string,
  change: (list: ListRecord) => ListRecord,
): Promise<TaskList> {
  return changeList(context, caller, id, async (tables, time) =>
    change(renewed(await loadList(tables, id), run, time)),
  );
}

async function changeList(
  { store }: Context,
  caller: Caller,
  id: string,
  change: (tables: Tables, time: string) => Promise<ListRecord>,
): Promise<TaskList> {
  const changed = await store.transact([`list ${id}`], async (tables) => {
    const record = await change(tables, new Date().toISOString());
    await tables.lists.put(record);
    return record;
  });
  return showList(store, caller, changed);
}

async function showList(tables: Tables, caller: Caller, record: ListRecord): Promise<TaskList> {
  const { lease, ...terms } = record;
  const running = isRunning(record, new Date().toISOString());
  const tasks = listedTasks(record, await factsOfGoals(tables, record.id), running);
  const list = { ...terms, running, runner: lease?.runner, tasks };
  if (caller.role === 'operator') return list;
  const untitled = tasks.map((task) => ({ ...task, title: undefined }));
  return { ...list, file: undefined, place: undefined, runner: undefined, tasks: untitled };
}

async function factsOfGoals({ goals, reviews, pending }: Tables, list: string): Promise<Map<string, GoalFacts>> {
  // First, so that a turn which ends between the two reads shows in one of them.
  const underWay = await pending.all();
  const facts = new Map<string, GoalFacts>();
  for (const { goal, approvedWork } of await allPages((page) => goals.list({ ...page, list }))) {
    const review = goal.review && (await reviews.get(goal.review.id));
    facts.set(goal.id, {
      ...goal,
      pending_decision: underWay.find((turn) => turn.goal === goal.id)?.id,
      asks: review?.review.question !== undefined,
      isApproved: approvedWork !== undefined,
    });
  }
  return facts;
}
