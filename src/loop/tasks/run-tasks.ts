import { setMaxListeners } from 'node:events';
import { statfs } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { hasStatus } from '../../client/errors.js';
import { type UngatedCheck, ungatedChecks } from '../../client/ungated-checks.js';
import { stateFolder } from '../../config/data-dir.js';
import { workFolder } from '../../lab/work-folder.js';
import { LANDED } from '../../lists/standing.js';
import { isDiskFull, messageOf, SetupError } from '../../support/errors.js';
import { counted } from '../../support/text.js';
import type { Costs } from '../budget.js';
import { type Ending, endingOf, limitEnding, notifyOfEnding, Stopped } from '../ending.js';
import type { LoopOptions } from '../options.js';
import { configWarnings, openSession, type Session } from '../session.js';
import { beginList, recover } from './begin.js';
import type { ListRun } from './list-run.js';
import { type ListFile, readListFile } from './read.js';
import { resultsOf, type TaskResult } from './report.js';
import { Schedule } from './schedule.js';
import { isOpen } from './task.js';
import { TaskWorkspace, workspacesOf } from './workspace.js';

export interface TasksRunOptions extends LoopOptions {
  /** The list's path, or the list as it was read. */
  file: string | ListFile;
  /** How many agents may work at once. Default: 1. */
  parallel?: number;
  /** Files that an agent's work never changes, such as the report. */
  ownFiles?: string[];
}

export interface TasksRun extends Ending {
  /** The id of the stored list, which its goals have as their `list`. */
  list: string;
  title?: string;
  tasks: TaskResult[];
  /** The project's own checks that the list's criteria leave out, so that the branch may fail them. */
  ungated: UngatedCheck[];
  seconds: number;
  /** Those of this run, for all roles. */
  tokens?: number;
  costs: Costs;
  warnings: string[];
}

const MOST_AGENTS = 64;
const DISK_WATCH_MS = 1000;
const RENEW_MS = 10_000;

/** Gives each task a workspace, and lands its work once it is witnessed. It throws only where the list could not be started. */
export async function runTasks(options: TasksRunOptions): Promise<TasksRun> {
  const { parallel = 1, signal = new AbortController().signal } = options;
  if (!Number.isInteger(parallel) || parallel < 1 || parallel > MOST_AGENTS)
    throw new SetupError(`--parallel takes a whole number from 1 to ${MOST_AGENTS}.`);
  const file = typeof options.file === 'string' ? await readListFile(options.file) : options.file;
  const halting = new AbortController();
  const halt = (error: unknown): void => halting.abort(error);
  const session = await openSession({ ...options, signal: AbortSignal.any([signal, halting.signal]) });
  setMaxListeners(0, session.signal);
  // A full store only answers "ask again", which would be waited out for long.
  const watchDisk = (): Promise<void> => fullDisk(session).then((full) => full && halt(full));
  const timers = [setInterval(watchDisk, DISK_WATCH_MS)];
  try {
    await watchDisk();
    const begun = await beginList(session, file, options.ownFiles ?? []);
    const { run } = begun;
    const renew = (): Promise<unknown> => run.renew().catch((error: unknown) => hasStatus(error, 409) && halt(error));
    timers.push(setInterval(renew, RENEW_MS));
    const stop = await recover(begun)
      .then(() => new Schedule(run, parallel, halt).workThrough())
      .catch(async (thrown: unknown) => {
        const error = halting.signal.reason ?? thrown;
        if (signal.aborted) return endingOf(error, signal);
        // A model's "quota exceeded" is no disk's.
        const full = await fullDisk(session, error instanceof Stopped ? undefined : error);
        if (full) return endingOf(full, signal);
        return error instanceof Stopped ? error.ending : (limitEnding(session) ?? endingOf(error, signal));
      });
    for (const timer of timers) clearInterval(timer);
    return await finish(run, stop, session.signal.aborted);
  } finally {
    for (const timer of timers) clearInterval(timer);
  }
}

async function finish(run: ListRun, stop: Ending | undefined, wasCutOff: boolean): Promise<TasksRun> {
  const { session, list, terms } = run;
  const warnings: string[] = [];
  const warn =
    (what: string) =>
    (error: unknown): undefined =>
      void warnings.push(`${what} ${messageOf(error)}`);
  // The report is owed after Ctrl-C too, and must not wait for a service that is lost.
  session.patientClient = session.client = session.options.client.withOptions({ waitSeconds: 0 });
  if (stop) warnings.push(...(await notifyOfEnding(session, stop, { list: list.id, goal: stop.at })));
  if (wasCutOff) {
    await run
      .renew()
      .then(() => TaskWorkspace.closeLeftovers(run))
      .catch(warn(`unfinished work stays in ${workspacesOf(session.checkout, list.id)} until the next run.`));
  }
  const ofConfig = await configWarnings(session);
  warnings.push(...ofConfig);
  await run.refresh().catch(warn('the report may be out of date.'));
  const isFinished = !stop && ofConfig.length === 0 && run.tasks.every(({ lacks }) => !lacks);
  await release(run, isFinished).catch(warn("the list's lease could not be given back."));
  const tasks = await resultsOf(run);
  const { checkout, localConfig } = session;
  const ungated = await ungatedChecks(checkout, localConfig, list.repo, terms.criteria).catch(
    warn("the project's checks could not be listed."),
  );
  const { elapsedMs, tokens, costs } = session.budget;
  const ending = stop ?? endingFor(tasks);
  const results = { list: list.id, title: terms.file.title, tasks, ungated: ungated ?? [] };
  return { ...ending, ...results, seconds: elapsedMs / 1000, tokens, costs, warnings };
}

function endingFor(tasks: readonly TaskResult[]): Ending {
  const wanted = tasks.filter(({ state, lacks }) => lacks || LANDED.includes(state));
  const count = (state: TaskResult['state']): number => tasks.filter((task) => task.state === state).length;
  const are = (number: number): string => (number === 1 ? 'is' : 'are');
  const others = (['accepted', 'dropped', 'left_out'] as const)
    .filter((state) => count(state) > 0)
    .map(
      (state) =>
        ` ${count(state)} ${are(count(state))} ${state === 'accepted' ? 'accepted by a person' : state.replace('_', ' ')}.`,
    )
    .join('');
  if (wanted.length === 0) {
    const cause = others ? 'No task is open' : 'Every task was ticked';
    return { outcome: 'witnessed', why: `${cause}, so nothing was done or checked.${others}` };
  }
  const why = `${count('landed')} of ${counted(wanted.length, 'task')} ${are(count('landed'))} witnessed.${others}`;
  if (wanted.every(({ lacks }) => !lacks)) return { outcome: count('accepted') > 0 ? 'accepted' : 'witnessed', why };
  return { outcome: tasks.some(({ lacks }) => lacks === 'work') ? 'exhausted' : 'awaiting_review', why };
}

/** From here on a new tick is a person's. Those that appeared during the run go on counting for nothing. */
async function release(run: ListRun, isFinished: boolean): Promise<void> {
  const { session, terms, list } = run;
  const now = await readListFile(terms.file.path).catch(() => undefined);
  const wasDone = (key: string): boolean =>
    run.tasks.some(
      (task) => task.key === key && (task.ticked || task.left_out || task.stale_tick || LANDED.includes(task.state)),
    );
  const void_ticks =
    now?.tasks.flatMap((task) => (!isOpen(task) && !task.keys.some(wasDone) ? task.keys[0] : [])) ?? list.void_ticks;
  const config = isFinished ? undefined : list.config;
  run.list = await session.client.releaseList(list.id, { run: terms.runId, void_ticks, config });
}

const LEAST_BYTES = 2 ** 20;
const WAY_ON = 'Free some space, and run the same command again: no work is lost.';

/** The error to end a run with, where a disk that it writes to is full, or `error` says so. */
async function fullDisk({ checkout, options }: Session, error?: unknown): Promise<SetupError | undefined> {
  for (const folder of [
    stateFolder(),
    dirname(workFolder(stateFolder())),
    checkout.gitDir,
    options.config?.data_dir ?? [],
    tmpdir(),
  ].flat()) {
    const disk = await statfs(folder).catch(() => undefined);
    if (disk && disk.blocks > 0 && disk.bavail * disk.bsize < LEAST_BYTES)
      return new SetupError(`The disk that holds ${folder} is full. ${WAY_ON}`);
  }
  return isDiskFull(error) ? new SetupError(`A disk is full (${messageOf(error)}). ${WAY_ON}`) : undefined;
}
