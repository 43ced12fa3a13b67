import type { Decision } from '../../../schemas/decision.js';
import type { Goal, GoalProgress } from '../../../schemas/goal.js';
import { Checkout } from '../../client/checkout.js';
import { LoopgateClient } from '../../client/client.js';
import { UnsendableError } from '../../client/errors.js';
import { judgeWork } from '../../client/judge-checkout.js';
import { digest } from '../../support/digest.js';
import { SetupError } from '../../support/errors.js';
import { oneLine, shortId } from '../../support/text.js';
import { setting } from '../environment.js';
import { StateFile } from '../state-file.js';
import type { StopEvent } from './event.js';
import { sessionTokens } from './tokens.js';
import type { Reply, ToolName } from './tools.js';

export interface Stop {
  tool: ToolName;
  event: StopEvent;
  goal: string;
  snapshot?: boolean;
  /** The time in which the hook must answer. */
  seconds: number;
  signal: AbortSignal;
}

interface Session {
  /** The transcript's total when a turn was last counted. */
  tokens?: number;
  /** Blocks in a row that spent none of the goal's turns, which therefore cannot end them. */
  freeBlocks?: number;
  backgroundTasks?: string[];
}

// Never a service of its own: that would read the config from a checkout that the agent can edit.
const DEFAULT_URL = 'http://127.0.0.1:8787';
const RETRY_SECONDS = 5;
const WAIT_SECONDS = 30;
const MAX_FREE_BLOCKS = 5;
const BACKGROUND_WORK =
  'Background tasks are still running, so this was not taken as a claim of done. ' +
  'Wait for those that the work depends on. Your next answer will be judged.';

/** Takes an agent's stop as its claim of done. Throws where the work could not be judged. */
export async function judgeStop(stop: Stop): Promise<Reply> {
  const { event, signal } = stop;
  if (event.cutShort) return { stop: undefined };
  const client = new LoopgateClient({
    url: setting('LOOPGATE_URL') ?? DEFAULT_URL,
    token: setting('LOOPGATE_TOKEN'),
    retrySeconds: RETRY_SECONDS,
    waitSeconds: Math.min(WAIT_SECONDS, stop.seconds / 2),
    signal,
  });
  const goal = await client.getGoal(stop.goal);
  if (goal.status !== 'open') return { stop: whyItEnded(goal) };

  const checkout = await findCheckout(event, goal);
  const file = new StateFile<Session>(checkout, `session-${digest([stop.tool, event.session])}`);
  const session = (await file.read()) ?? {};
  const blockForFree = async (goOn: string, cause: string): Promise<Reply> => {
    const freeBlocks = (session.freeBlocks ?? 0) + 1;
    const isOver = freeBlocks > MAX_FREE_BLOCKS;
    await file.write({ ...session, freeBlocks: isOver ? 0 : freeBlocks, backgroundTasks: event.backgroundTasks });
    if (isOver) throw new SetupError(cause);
    return { goOn };
  };

  // Letting it stop would let any agent with a server running past the gate, so it is told once, and then judged.
  if (!session.freeBlocks && event.backgroundTasks.some((task) => !session.backgroundTasks?.includes(task))) {
    return blockForFree(BACKGROUND_WORK, BACKGROUND_WORK);
  }

  const tokens = await sessionTokens(stop.tool, event.transcript);
  const spent = tokens === undefined || tokens < (session.tokens ?? 0) ? undefined : tokens - (session.tokens ?? 0);
  const turn = { claimed_done: true, goal: goal.id, claim: event.lastWords, turn_tokens: event.tokens ?? spent };
  const decision = await judgeWork(client, checkout, turn, { goal, snapshot: stop.snapshot }).catch(
    (error: unknown) => {
      if (error instanceof UnsendableError) return error;
      throw error;
    },
  );
  if (decision instanceof UnsendableError) {
    return blockForFree(`The work could not be judged. ${decision.message}`, decision.message);
  }
  if (decision.retryable && decision.verdict === 'NOT_YET') {
    return blockForFree(feedbackOf(decision), `It is still undecided: ${decision.summary}`);
  }
  // The count is a nicety: a git folder that cannot be written must not undo the verdict.
  await file.write({ tokens: tokens ?? session.tokens, backgroundTasks: event.backgroundTasks }).catch(() => {});
  return replyTo(decision);
}

function replyTo(decision: Decision): Reply {
  const { verdict, goal, commit = '' } = decision;
  const summary = oneLine(decision.summary ?? decision.reason, 1000);
  if (verdict === 'WITNESSED') return { stop: `loopgate: WITNESSED at commit ${shortId(commit)}. ${summary}` };
  if (verdict !== 'NOT_YET') {
    return { stop: `loopgate: REFUSED. The gate could not look, so this work is UNVERIFIED. ${summary}` };
  }
  return goal && goal.status !== 'open' ? { stop: `${whyItEnded(goal)} ${summary}` } : { goOn: feedbackOf(decision) };
}

function feedbackOf({ feedback, summary }: Decision): string {
  return feedback || summary || 'Your claim of done is not witnessed. Go on with the work.';
}

function whyItEnded({ id, status, turns }: GoalProgress): string {
  if (status === 'witnessed') return `loopgate: the goal ${id} was witnessed earlier. Nothing since then is checked.`;
  const how = status === 'exhausted' ? `is exhausted after ${turns} turns` : 'was cancelled';
  return `loopgate: the goal ${id} ${how}, and this work is NOT witnessed.`;
}

/** The agent may have changed directory, and a workspace may have several roots: the goal's base tells which is meant. */
async function findCheckout({ folders }: StopEvent, goal: Goal): Promise<Checkout> {
  const { CLAUDE_PROJECT_DIR, GEMINI_PROJECT_DIR, CURSOR_PROJECT_DIR } = process.env;
  const places = [...folders, CLAUDE_PROJECT_DIR, GEMINI_PROJECT_DIR, CURSOR_PROJECT_DIR, process.cwd()];
  let first: Checkout | undefined;
  for (const place of new Set(places)) {
    const checkout = place ? await Checkout.open(place).catch(() => undefined) : undefined;
    if (checkout && (await checkout.resolve(goal.base))) return checkout;
    first ??= checkout;
  }
  return first ?? Checkout.open(folders[0] ?? process.cwd());
}
