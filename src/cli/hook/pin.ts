import { readFile } from 'node:fs/promises';
import type { Goal } from '../../../schemas/goal.js';
import { MARKER_INSTRUCTIONS } from '../../agents/markers.js';
import type { LoopgateClient } from '../../client/client.js';
import { formatCriteria } from '../../client/criterion.js';
import { absent } from '../../client/errors.js';
import { termsOf } from '../../client/goal.js';
import { describeUncommitted } from '../../client/judge-checkout.js';
import { messageOf, SetupError } from '../../support/errors.js';
import { oneLine, shortId } from '../../support/text.js';
import type { HookCall } from './event.js';
import { PIN_OPTIONS, type PinCommand } from './pin-command.js';
import { PinPlanner } from './pin-planner.js';
import { whyItEnded } from './replies.js';
import { withHookService } from './service.js';
import type { HookSession } from './session.js';
import { sessionTokens } from './tokens.js';
import { type Reply, TOOLS } from './tools.js';
import type { SessionVariables } from './variables.js';

/** Does what the plugin's command says: pins a goal to this session, or cancels it. */
export async function obeyPinCommand(
  call: HookCall,
  session: HookSession,
  command: PinCommand,
  { url, token }: SessionVariables,
): Promise<Reply> {
  if (command.cancel) return cancel(call, session, token);
  if (!command.task && !command.goal) {
    throw new SetupError(`Give the task: ${TOOLS[call.tool].command} Make the failing test pass. ${PIN_OPTIONS}`);
  }
  const { checkout } = session;
  const planner = new PinPlanner(checkout, command, call.signal);
  if (!url && command.task) await planner.ensureConfig();
  return withHookService(call, { url, token, folder: checkout.root }, async (client, config) => {
    if (config?.store === 'memory') throw new SetupError('With `store: memory`, a goal would not outlast this prompt.');
    const goal = (await existingGoal(client, command)) ?? (await planner.plan(client, config));
    if (goal.status !== 'open') return { block: whyItEnded(goal) };

    const task = command.task || goal.task;
    const snapshot = command.snapshot ?? (session.state.pin?.goal === goal.id && session.state.pin.snapshot);
    const [review] = (await client.listReviews({ goal: goal.id, limit: 1 })).items;
    const file = config?.file;
    const configText = file && checkout.contains(file) ? await readFile(file, 'utf8') : undefined;
    await session.replace({
      pin: { goal: goal.id, url, config: file, configText, terms: termsOf(goal), snapshot },
      pluginPrompt: call.event.promptId,
      // What the session spent before this is not the goal's.
      tokens: await sessionTokens(call.tool, call.event.transcript),
      task,
      knowsMarkers: true,
      feedback: review?.feedback,
      review: review?.status === 'pending' ? review.id : undefined,
    });
    const { notes } = planner;
    const uncommitted = goal.turns === 0 && (await describeUncommitted(checkout));
    if (uncommitted) notes.push(`There are ${uncommitted}, which can pass for the agent's work.`);
    const pinned = `loopgate: this session works on the goal ${goal.id}: ${describe(goal)}.`;
    const status = `\`loopgate goal status ${goal.id}\` exits 0 only once it is witnessed.`;
    const context = [briefing(goal, command, snapshot), review?.feedback].filter(Boolean).join('\n\n');
    return { message: [pinned, ...notes, status].join(' '), context };
  });
}

/** Only to join a goal changes nothing, so an agent's token is enough for it. */
async function existingGoal(client: LoopgateClient, command: PinCommand): Promise<Goal | undefined> {
  const { goal: id, task: _task, snapshot: _snapshot, ...changes } = command;
  if (!id || Object.keys(changes).length > 0) return undefined;
  const goal = await client.getGoal(id).catch(absent);
  return goal?.rules_changed ? undefined : goal;
}

async function cancel(call: HookCall, session: HookSession, token?: string): Promise<Reply> {
  const { pin } = session.state;
  if (!pin) return { block: 'loopgate: no goal is pinned to this session.' };
  // The session is let go first, so that a service or a config that is broken cannot hold it.
  await session.replace({});
  const place = { ...pin, token, folder: session.checkout.root };
  const outcome = await withHookService(call, place, (client) => client.cancelGoal(pin.goal)).then(
    whyItEnded,
    (error: unknown) => `loopgate: the goal ${pin.goal} could not be cancelled: ${oneLine(messageOf(error), 500)}`,
  );
  return { block: `${outcome} This session is no longer gated.` };
}

function describe({ criteria, base }: Goal): string {
  return `${formatCriteria(criteria)}, from ${shortId(base)}`;
}

function briefing(goal: Goal, { task }: PinCommand, snapshot?: boolean): string {
  const judged = snapshot ? 'the files as you leave them' : 'what you have committed, so commit your work';
  return [
    `loopgate has pinned the goal ${goal.id} (${describe(goal)}) to this session.`,
    task ? 'The task is the text after the command and its options.' : `The task: ${goal.task ?? 'go on with it.'}`,
    `Each time you stop, a gate checks ${judged}.`,
    MARKER_INSTRUCTIONS,
  ].join('\n');
}
