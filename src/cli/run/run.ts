import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Goal } from '../../../schemas/goal.js';
import { Checkout } from '../../client/checkout.js';
import { describeUncommitted } from '../../client/judge-checkout.js';
import { digest } from '../../support/digest.js';
import { messageOf, SetupError } from '../../support/errors.js';
import { shortId } from '../../support/text.js';
import { type Connection, withService } from '../connect.js';
import { formatCriteria } from '../criterion.js';
import { INSIDE_RUN, setting, withoutSecrets } from '../environment.js';
import { EXIT_ERROR } from '../failure.js';
import { Interruption, interruptible } from '../interrupt.js';
import { Printer } from '../output.js';
import { StateFile } from '../state-file.js';
import { AgentStartError } from './agent.js';
import { type Ending, Loop } from './loop.js';
import { Planner, type PlanOptions } from './plan.js';
import { readTask } from './prompt.js';
import { printSummary, resumeCommand } from './summary.js';
import { isUnfinished, type LastRun } from './unfinished.js';

export interface RunOptions extends PlanOptions {
  prompt?: string;
  promptFile?: string;
  snapshot?: boolean;
  turnTimeout?: number;
  maxPause?: number;
  wait?: number;
  config?: string;
  json?: boolean;
}

const EXIT_CODES: Partial<Record<Ending['outcome'], number>> = { witnessed: 0, exhausted: 1 };

export async function run(command: string[], given: RunOptions): Promise<number> {
  const options = { ...given, goal: given.goal ?? setting('LOOPGATE_GOAL'), promise: given.promise?.trim() };
  if (options.promise !== undefined && !/^.+$/.test(options.promise)) {
    throw new SetupError('--promise needs a word, such as DONE.');
  }
  const task = await readTask(options);
  const checkout = await Checkout.open(process.cwd());
  return interruptible((signal) =>
    withService(options, (connection) => drive({ command, task, options, connection, checkout, signal })),
  );
}

interface Run {
  command: string[];
  task: string;
  options: RunOptions;
  connection: Connection;
  checkout: Checkout;
  signal: AbortSignal;
}

async function drive(run: Run): Promise<number> {
  const { command, task, options, connection, signal } = run;
  const { turnTimeout = 3600, maxPause = 6 * 3600, wait = 1800 } = options;
  const started = Date.now();
  const out = new Printer(options.json ? process.stderr : process.stdout);
  const env = agentEnvironment(connection);
  // The agent can name programs in the repository's git config, so git gets no more than the agent does.
  const checkout = run.checkout.withEnvironment(env);
  const record = new StateFile<LastRun>(checkout, 'run');
  const configDigest = await digestConfig(run);

  const last = await record.read();
  const goal = await new Planner(options, { connection, checkout, last, configDigest, out, signal }).plan();
  const remember = async (state: LastRun): Promise<void> => {
    if (goal.status === 'open') await record.write({ ...state, config: configDigest });
  };
  const pending = last?.goal.id === goal.id ? last.pending : undefined;
  await remember({ goal, pending });
  out.line(`Goal ${goal.id}: ${formatCriteria(goal.criteria)}, from ${shortId(goal.base)}`);
  for (const warning of await warningsAtStart(connection, checkout, goal)) out.line(`Warning: ${warning}`);

  const loop = new Loop(goal, {
    client: connection.client({ retrySeconds: wait, waitSeconds: wait, signal }),
    checkout,
    agent: {
      command,
      cwd: process.cwd(),
      env: { ...env, [INSIDE_RUN]: goal.id },
      timeoutSeconds: turnTimeout,
      output: out.stream,
    },
    task,
    promise: options.promise,
    snapshot: options.snapshot,
    maxPauseSeconds: maxPause,
    inspect: connection.config && ((current) => requireUntouched(goal, current)),
    // For a run that is killed outright, and so cannot note it at its end.
    onPending: (id) => void remember({ goal, pending: id }).catch(() => {}),
    out,
    signal,
  });
  loop.pending = pending;
  const ending = await loop.run().catch(async (error: unknown): Promise<Ending> => {
    // With nothing done under it, the goal would only stand in the way of the corrected command.
    const isUnused = !options.goal && loop.goal.turns === 0 && (await checkout.resolve('HEAD')) === goal.base;
    if (error instanceof AgentStartError && isUnused) loop.goal = await connection.client().cancelGoal(goal.id);
    return signal.aborted
      ? { outcome: 'interrupted', why: `${messageOf(signal.reason)} The agent has been ended.` }
      : { outcome: 'error', why: messageOf(error) };
  });
  await remember({ goal: loop.goal, head: await checkout.resolve('HEAD'), pending: loop.pending });

  const configChanged = (await digestConfig(run)) !== configDigest;
  const unjudged = ending.outcome === 'witnessed' && !options.snapshot && (await describeUncommitted(checkout));
  const summary = {
    ...ending,
    goal: loop.goal,
    decision: loop.last,
    seconds: (Date.now() - started) / 1000,
    resume: isUnfinished(loop.goal) ? resumeCommand(loop.goal, options, command) : undefined,
    warnings: [
      ...(configChanged ? ['the config file changed during the run, which went by the old one. Read it.'] : []),
      ...(unjudged ? [`there are ${unjudged}, which were not judged.`] : []),
    ],
  };
  printSummary(ending.outcome === 'error' ? new Printer(process.stderr) : out, summary);
  if (options.json) new Printer().json(summary);
  if (ending.outcome === 'interrupted' && signal.reason instanceof Interruption) return signal.reason.exitCode;
  return EXIT_CODES[ending.outcome] ?? EXIT_ERROR;
}

function agentEnvironment({ config }: Connection): NodeJS.ProcessEnv {
  const tokens = [setting('LOOPGATE_TOKEN'), ...(config?.tokens ?? []).map(({ secret }) => secret)];
  return withoutSecrets(process.env, {
    variables: config?.secretVariables ?? [],
    tokens: tokens.filter((token) => token !== undefined),
  });
}

async function digestConfig({ connection: { config }, checkout }: Run): Promise<string | undefined> {
  if (!config) return undefined;
  return digest(await readFile(config.file ?? join(checkout.root, 'loopgate.yaml'), 'utf8').catch(() => null));
}

async function warningsAtStart(connection: Connection, checkout: Checkout, goal: Goal): Promise<string[]> {
  const uncommitted = goal.turns === 0 && (await describeUncommitted(checkout));
  const isTokenless = !connection.config && !setting('LOOPGATE_TOKEN');
  return [
    uncommitted && `there are ${uncommitted}. They are not in the base, so they can pass for the agent's work.`,
    isTokenless && 'the service has no tokens, so an agent that finds its port is the operator. Give it `tokens`.',
  ].filter((warning) => typeof warning === 'string');
}

// Another process under this account can open the same store, and that may be the agent's.
function requireUntouched(pinned: Goal, current: Goal): void {
  const terms = ({ base, criteria, allow_test_changes }: Goal): string => digest([base, criteria, allow_test_changes]);
  if (terms(current) === terms(pinned) && current.status !== 'witnessed') return;
  throw new SetupError(
    `The goal ${pinned.id} was amended or closed from outside this run, and the agent could have done that. ` +
      `Read \`loopgate goal show ${pinned.id}\` before you go on.`,
  );
}
