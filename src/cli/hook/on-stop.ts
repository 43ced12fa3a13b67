import { join } from 'node:path';
import type { Goal } from '../../../schemas/goal.js';
import { termsOf } from '../../client/goal.js';
import { SetupError } from '../../support/errors.js';
import { shortId } from '../../support/text.js';
import type { HookCall } from './event.js';
import { StopJudge } from './judge-stop.js';
import { whyItEnded } from './replies.js';
import { DEFAULT_URL, withHookService } from './service.js';
import { HookSession, type Pin } from './session.js';
import { hookCommandIn, readSettings } from './settings.js';
import { type Reply, TOOLS } from './tools.js';
import { type SessionVariables, sessionVariables, takeGoal } from './variables.js';

/** Finds the goal that this session works on, if it has one, and judges the stop by it. */
export async function onStop(call: HookCall): Promise<Reply> {
  const [sessions, variables] = await Promise.all([HookSession.findAll(call), sessionVariables(call)]);
  if (!call.isPlugin && sessions.some(({ state }) => state.pluginPrompt === call.event.promptId)) return {};
  const pinned = sessions.find(({ state }) => state.pin);
  if (pinned?.state.pin) return stopWithPin(call, pinned, pinned.state.pin, variables.token);
  return variables.goal ? stopWithVariable(call, sessions, variables.goal, variables) : {};
}

function stopWithPin(call: HookCall, session: HookSession, pin: Pin, token?: string): Promise<Reply> {
  const place = { ...pin, token, folder: session.checkout.root };
  return withHookService(call, place, async (client) => {
    const goal = await client.getGoal(pin.goal);
    // With no service apart from the agent's account, the agent can reach the store.
    if (!pin.url && termsOf(goal) !== pin.terms) {
      throw new SetupError(
        `The goal ${goal.id} was amended from outside this session, and the agent could have done that. ` +
          `Read \`loopgate goal show ${goal.id}\`, and then type: ${TOOLS[call.tool].command} --goal ${goal.id}`,
      );
    }
    const reply = await new StopJudge({ ...call, snapshot: pin.snapshot }, session, client).replyFor(goal);
    // An exhausted goal may yet be given more turns.
    const { status } = await client.getGoal(goal.id);
    if (status === 'witnessed' || status === 'cancelled') await session.update({ pin: undefined });
    return reply;
  });
}

function stopWithVariable(
  call: HookCall,
  sessions: HookSession[],
  id: string,
  variables: SessionVariables,
): Promise<Reply> {
  const place = { url: variables.url ?? DEFAULT_URL, token: variables.token, folder: process.cwd() };
  return withHookService(call, place, async (client) => {
    const goal = await client.getGoal(id);
    if (goal.status !== 'open') return { message: whyItEnded(goal) };
    const session = await sessionWithBase(sessions, goal);
    if (!(await takeGoal(call, session, variables))) return { message: notThisSession(call, id) };
    const snapshot = call.snapshot || (call.isPlugin && (await projectJudgesSnapshots(call, session)));
    return new StopJudge({ ...call, snapshot }, session, client).replyFor(goal);
  });
}

async function sessionWithBase(sessions: HookSession[], { id, base }: Goal): Promise<HookSession> {
  for (const session of sessions) if (await session.checkout.resolve(base)) return session;
  throw new SetupError(`This session is not in a git checkout that has ${shortId(base)}, the base of the goal ${id}.`);
}

/** The plugin judges in the place of a project's own hook, and so as that one would. */
async function projectJudgesSnapshots({ tool }: HookCall, { checkout }: HookSession): Promise<boolean> {
  const settings = await readSettings(join(checkout.root, TOOLS[tool].settings));
  return hookCommandIn(settings, tool)?.includes('--snapshot') ?? false;
}

function notThisSession({ tool }: HookCall, goal: string): string {
  const { command } = TOOLS[tool];
  const remedy = command ? ` To gate this one, type, with the plugin: ${command} --goal ID` : '';
  return `loopgate: this session is NOT gated. LOOPGATE_GOAL names ${goal}, which belongs to an earlier session.${remedy}`;
}
