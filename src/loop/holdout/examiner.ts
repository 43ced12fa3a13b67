import { lstat, mkdtemp, readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RepoConfig } from '../../../schemas/config.js';
import type { GoalSpec } from '../../../schemas/goal.js';
import type { Holdout, HoldoutFeedback } from '../../../schemas/holdout.js';
import type { Criterion } from '../../../schemas/turn.js';
import type { Checkout } from '../../client/checkout.js';
import { kindOf } from '../../client/criterion.js';
import { removeFolder } from '../../lab/disk.js';
import { rolesOf } from '../../project/roles/roles.js';
import { isTestPath } from '../../project/roles/test-paths.js';
import { SetupError } from '../../support/errors.js';
import { startTimeOf } from '../../support/processes.js';
import { formatDuration, oneLine } from '../../support/text.js';
import { type AgentTurn, startProgram } from '../agent.js';
import { Backoff, DEFAULT_MAX_PAUSE_SECONDS } from '../backoff.js';
import { notifyOfEnding } from '../ending.js';
import { INSIDE_RUN } from '../environment.js';
import type { Program } from '../options.js';
import { checkoutIdOf, repoSettings, type Session } from '../session.js';
import { createWorkspace, NO_GIT_PLACE } from '../workspace/create.js';
import { isLitter, readHoldout, requireUsable, UnusableHoldoutError } from './files.js';

/** A new goal's held-out tests, tried on its base: those given, or else the examiner's, or none. */
export async function holdoutFor(
  session: Session,
  { holdout, feedback, criteria, ...examination }: Examination & Given,
): Promise<Pick<GoalSpec, 'holdout' | 'holdout_feedback'>> {
  const { examiner, holdoutFeedback = feedback } = session.options;
  if (holdout) {
    const { repo, base } = examination;
    await requireUsable(session.patientClient, { repo, base, holdout }, session.emit);
    return { holdout, holdout_feedback: holdoutFeedback };
  }
  // Its tests must fail before the work, which none can where the task changes no behaviour.
  if (!examiner || !criteria.some((one) => ['red-green', 'tests-pass'].includes(kindOf(one)))) return {};
  const written = await examine(session, examiner, examination).catch(async (error: unknown) => {
    if (!session.signal.aborted) await notifyOfEnding(session, { reason: 'examiner_failed' }, {});
    throw error;
  });
  return { holdout: written, holdout_feedback: holdoutFeedback ?? 'names' };
}

interface Given {
  criteria: readonly Criterion[];
  holdout?: Holdout;
  feedback?: HoldoutFeedback;
}

interface Examination {
  repo: string;
  base: string;
  task: string;
  env?: Record<string, string>;
}

const NAMED_AS_TEST = /(^|[._-])(tests?|specs?|acceptance)[._-]/i;
const NOTHING_ADDED = 'No new test file was found. Only new files count, and not edits to existing ones.';

/** Has the examiner write a task's held-out tests, with one more try where the first are of no use. */
async function examine(session: Session, examiner: Program, examination: Examination): Promise<Holdout> {
  const { repo, base, task } = examination;
  const { emit } = session;
  const settings = repoSettings(session, repo);
  const { tests } = settings;
  const roles = rolesOf(tests ?? {});
  const isTest = (path: string): boolean =>
    roles.isTest(path) || isTestPath(path) || NAMED_AS_TEST.test(basename(path));

  return withScratchCopy(session, { base, settings }, async (copy) => {
    const before = new Set(await filesIn(copy));
    async function attempt(fault?: string): Promise<Holdout> {
      emit({ type: 'notice', text: 'The examiner is writing the held-out tests.' });
      const brief = examinerBrief(task, tests?.command, fault);
      const { failure, refused, said } = await runExaminer(session, examiner, brief, copy, examination);
      const added = (await filesIn(copy)).filter((path) => !before.has(path) && isTest(path));
      if (added.length === 0) {
        const cause = refused ?? (failure && `The examiner ${failure}. ${said}`);
        throw new UnusableHoldoutError(`${NOTHING_ADDED} ${cause ?? ''}`.trim());
      }
      const holdout = await readHoldout(copy.root, added);
      await requireUsable(session.patientClient, { repo, base, holdout }, emit);
      return holdout;
    }
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof UnusableHoldoutError)) throw error;
      emit({ type: 'notice', text: `${error.message} The examiner is told so, and tries once more.` });
      return attempt(error.message);
    }
  });
}

/** A rate limit is waited out, as the agent's is. What it prints is not shown: a log of it would give the tests away. */
async function runExaminer(
  session: Session,
  examiner: Program,
  brief: string,
  copy: Checkout,
  { env }: Examination,
): Promise<AgentTurn & { said: string }> {
  const { options, budget, emit, signal } = session;
  const backoff = new Backoff((options.maxPauseSeconds ?? DEFAULT_MAX_PAUSE_SECONDS) * 1000);
  for (;;) {
    const spent = budget.whySpent();
    if (spent) throw new SetupError(spent);
    let errors = '';
    const ran = await startProgram(session, examiner, brief, {
      cwd: copy.root,
      env: { ...env, ...NO_GIT_PLACE, PWD: copy.root, [INSIDE_RUN]: 'examiner' },
      show(text, stream) {
        if (stream === 'stderr') errors = (errors + text).slice(-300);
        emit({ type: 'waiting', what: 'the examiner is at work' });
      },
    });
    if (!ran.fault) return { ...ran, said: oneLine(errors, 300) };
    const pause = ran.fault.lasting ? 'give up' : backoff.after('api', Date.now());
    if (pause === 'give up') throw new SetupError(`The examiner cannot work: ${ran.fault.message}`);
    emit({ type: 'notice', text: `The examiner ${ran.failure}. Pausing for ${formatDuration(pause)}.` });
    await sleep(budget.within(pause), undefined, { signal });
  }
}

/** Plain files that git would take, committed or not. A link could lead to any file on the machine. */
async function filesIn(copy: Checkout): Promise<string[]> {
  const paths = [...new Set(await copy.workingFiles())].filter((path) => !isLitter(path));
  const found = await Promise.all(paths.map((path) => lstat(join(copy.root, path)).catch(() => undefined)));
  return paths.filter((_, at) => found[at]?.isFile());
}

/** Gives `work` a workspace at `base`, and then removes it. */
async function withScratchCopy<T>(
  session: Session,
  { base, settings }: { base: string; settings: RepoConfig },
  work: (copy: Checkout) => Promise<T>,
): Promise<T> {
  const prefix = `loopgate-examiner-${checkoutIdOf(session.checkout)}-`;
  // A run that was killed has left its copy, with tests that the agent must not find.
  for (const name of (await readdir(tmpdir())).filter((one) => one.startsWith(prefix))) {
    if (!(await startTimeOf(Number.parseInt(name.slice(prefix.length), 10)))) await removeFolder(join(tmpdir(), name));
  }
  const scratch = await mkdtemp(join(tmpdir(), `${prefix}${process.pid}-`));
  try {
    const folder = join(scratch, basename(session.checkout.root));
    return await work((await createWorkspace(session, settings, folder, { head: base })).copy);
  } finally {
    await removeFolder(scratch);
  }
}

const ROLE = `You are the examiner. Someone else will do the task below, and will never see what you write. Write the \
acceptance tests that decide whether they have done it. Do not do the task yourself.

You are in a scratch copy of the project as it is before the work.`;

const RULES = `## How to write the tests

1. Test only what the task clearly asks for. Where it leaves something open, such as the wording of a message, an \
order, or a name that it does not give, assert nothing about that. Every right solution must pass, however it is built.
2. Go through public interfaces: those that the project has, or that the task names. Do not import private helpers, \
mock the code under test, or read its source.
3. Include the task's own example, if it has one. Then add other cases of the same kind, with other values and the \
edges that the task implies, so that a solution fitted to the example, or to half of the task, fails. Five to eight \
tests are usually enough.
4. Work out each expected value from the task, and not from what the code does now.
5. Name each test for the requirement that it checks, and put no input or expected value in a name, a parameter's id \
or a file name. The names of the failing tests are all that the other party will be told. Write "rounds half a cent \
up", and not "round(2.5) is 3". Spell each name out where its test is declared: one built at run time is not passed on.
6. Put the tests in new files, beside the project's own and in their style, where its test command picks them up with \
no change to any setting. Put "acceptance" in each file's name, so that it clashes with none that the work adds. Only \
new test files and their text fixtures are kept: edits to existing files and new dependencies are thrown away.
7. The tests run with no network, and must give the same result every time.
8. Run them. At least one must fail now because the task is not done yet, and none because of a mistake of yours.

You need not commit. When the files are written, stop.`;

/** What the examiner reads on its standard input. `fault` is why its first attempt was of no use. */
function examinerBrief(task: string, testCommand?: string, fault?: string): string {
  const parts = [
    ROLE,
    testCommand && `Its tests are run with: ${testCommand}`,
    `## The task\n\n${task.trim()}`,
    RULES,
    fault && `## Your first attempt could not be used\n\n${fault}\n\nIts files are still here. This is the last try.`,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
