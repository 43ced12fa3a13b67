import { relative, resolve } from 'node:path';
import { describeUncommitted } from '../../client/judge-checkout.js';
import { messageOf } from '../../support/errors.js';
import { counted } from '../../support/text.js';
import { type Ending, endingOf, limitEnding, notifyOfEnding } from '../ending.js';
import type { LoopOptions } from '../options.js';
import { awaitRuling, waitUntil } from '../rulings.js';
import { configWarnings, openSession } from '../session.js';
import { beginList, isAmong, recover } from './begin.js';
import type { KeyedTask } from './identity.js';
import type { ListRun } from './list-run.js';
import { readListFile } from './read.js';
import { resultsOf, type TaskResult } from './report.js';
import { standingOf } from './standing.js';
import { startTask } from './work.js';

export interface TasksRunOptions extends LoopOptions {
  /** A Markdown checklist, a prd.json or a YAML list. */
  file: string;
  /** Files that may be uncommitted at the start, such as an earlier report. */
  ownFiles?: string[];
}

export interface TasksRun extends Ending {
  /** The id that its goals have as their `list`. */
  list: string;
  title?: string;
  tasks: TaskResult[];
  seconds: number;
  /** Those of this run, with the examiner's. */
  tokens?: number;
  warnings: string[];
}

/** Makes each task a goal, from the last accepted commit. It throws only where the list could not be started. */
export async function runTasks(options: TasksRunOptions): Promise<TasksRun> {
  const file = await readListFile(options.file);
  const session = await openSession(options);
  const ownFiles = [file.path, ...(options.ownFiles ?? []), options.config?.file ?? []]
    .flat()
    .map((path) => relative(session.checkout.root, resolve(path)));
  const run = await beginList(session, file, ownFiles);
  const stop = await workThrough(run).catch(
    (error: unknown) => (session.signal.aborted ? undefined : limitEnding(session)) ?? endingOf(error, session.signal),
  );
  const { list, journal } = run;
  const warnings = stop ? await notifyOfEnding(session, stop, { list, goal: journal.entries.current?.goal }) : [];

  // The report is owed after Ctrl-C too, and must not wait for a service that is lost.
  session.patientClient = options.client;
  const tasks = await run
    .refresh()
    .then(() => resultsOf(run))
    .catch((error: unknown) => void warnings.push(`the report could not be made. ${messageOf(error)}`));
  const ending: Ending = stop ?? (tasks ? endingFor(tasks) : { outcome: 'error', why: 'The results are not known.' });
  warnings.push(...(await configWarnings(session)), ...(await checkoutWarnings(run, ownFiles)));
  await close(run, ending);
  const { elapsedMs, tokens } = session.budget;
  return { ...ending, list, title: file.title, tasks: tasks ?? [], seconds: elapsedMs / 1000, tokens, warnings };
}

async function workThrough(run: ListRun): Promise<Ending | undefined> {
  await nextTask(run);
  const offered = new Set<string>();
  let stop = await recover(run);
  while (!stop) {
    const next = await nextTask(run);
    if (next) stop = limitEnding(run.session) ?? (await startTask(run, ...next));
    else if (!(await takeRulings(run, offered))) break;
  }
  return stop;
}

/** Brings every standing up to date. Gives the first task that can be worked on, and its turns. */
async function nextTask(run: ListRun): Promise<[KeyedTask, number] | undefined> {
  await run.catchUp();
  const ready: [KeyedTask, number][] = [];
  for (const task of run.tasks) {
    const known = run.standings.get(task.id);
    const standing = known?.status === 'witnessed' ? known : standingOf(await run.factsOf(task));
    run.standings.set(task.id, standing);
    if (standing.turnsToGive) ready.push([task, standing.turnsToGive]);
  }
  return ready[0];
}

/** Once nothing else is left: asks the person who is there, or waits as long as the caller said. Gives whether a ruling came. */
async function takeRulings(run: ListRun, offered: Set<string>): Promise<boolean> {
  const { session } = run;
  const { askForRuling, waitSeconds = 0 } = session.options;
  const pendingNow = (): { goal: string; id: string }[] =>
    run.goals.flatMap(({ id, review }) => (review ? { goal: id, id: review.id } : []));
  const pending = pendingNow();
  if (pending.length === 0) return false;
  if (!askForRuling) {
    const hasChanged = (): Promise<boolean> => run.refresh().then(() => pendingNow().length < pending.length);
    return waitUntil(session, hasChanged, waitSeconds * 1000);
  }
  let hasRuling = false;
  for (const { goal, id } of pending.filter((review) => !offered.has(review.id))) {
    offered.add(id);
    if (await awaitRuling(session, goal, id, 0)) hasRuling = true;
  }
  return hasRuling;
}

function endingFor(tasks: readonly TaskResult[]): Ending {
  const wanted = tasks.filter(({ status, lacks }) => lacks || status === 'witnessed');
  const done = wanted.filter(({ lacks }) => !lacks).length;
  if (wanted.length === 0)
    return { outcome: 'witnessed', why: 'Every task was ticked, so nothing was done or checked.' };
  const why = `${done} of ${counted(wanted.length, 'task')} ${done === 1 ? 'is' : 'are'} witnessed.`;
  if (done === wanted.length) return { outcome: 'witnessed', why };
  return { outcome: tasks.some(({ lacks }) => lacks === 'work') ? 'exhausted' : 'awaiting_review', why };
}

async function checkoutWarnings({ session, journal }: ListRun, ownFiles: string[]): Promise<string[]> {
  const { current } = journal.entries;
  if (current) return [`the checkout holds the unfinished work of ${current.goal}. The next run goes on with it.`];
  const uncommitted = await describeUncommitted(session.checkout, ownFiles);
  return uncommitted ? [`there are ${uncommitted}, which were not judged.`] : [];
}

/** From here on a new tick is a person's. Those that appeared during the run go on counting for nothing. */
async function close({ journal, file, session }: ListRun, { outcome }: Ending): Promise<void> {
  const { untrustedTicks, config } = journal.entries;
  const now = await readListFile(file.path).catch(() => undefined);
  const doubtful = now?.tasks.filter((task) => task.ticked && isAmong(untrustedTicks, task));
  const isFinished = outcome === 'witnessed' && (await configWarnings(session)).length === 0;
  await journal.write({
    runner: undefined,
    untrustedTicks: doubtful?.flatMap(({ keys }) => keys) ?? untrustedTicks,
    config: isFinished ? undefined : config,
  });
}
