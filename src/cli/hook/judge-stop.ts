import type { Goal } from '../../../schemas/goal.js';
import { MARKER_INSTRUCTIONS } from '../../agents/markers.js';
import type { LoopgateClient } from '../../client/client.js';
import { UnsendableError } from '../../client/errors.js';
import { describeUncommitted, judgeWork } from '../../client/judge-checkout.js';
import { SetupError } from '../../support/errors.js';
import { meaningOfStop, type StopTurn } from './claim.js';
import type { HookCall } from './event.js';
import { capWarning, feedbackOf, replyTo, whyItEnded } from './replies.js';
import type { HookSession, SessionState } from './session.js';
import { sessionTokens } from './tokens.js';
import { CLAUDE_CAP_VARIABLE, type Reply, TOOLS } from './tools.js';
import { isCodexPlanning } from './transcript.js';

const MAX_FREE_BLOCKS = 5;
const BACKGROUND_WORK =
  'Background tasks are still running, so this was not taken as a claim of done. ' +
  'Wait for those that the work depends on. Your next answer will be judged.';
const RULES_CHANGED =
  'The settings that judge this goal have changed since it was pinned, so the work was not judged. ' +
  "If you edited loopgate's config, put it back as it was.";

/** Judges one stop of an agent. It throws where the work could not be judged. */
export class StopJudge {
  constructor(
    private readonly call: HookCall,
    private readonly session: HookSession,
    private readonly client: LoopgateClient,
  ) {}

  async replyFor(found: Goal): Promise<Reply> {
    const goal = await this.afterPendingDecision(found);
    const reply = goal.status === 'open' ? await this.judgeOpen(goal) : { message: whyItEnded(goal) };
    if (reply.block) return this.sendBack(reply.block, goal);
    await this.remember({ blocks: 0, freeBlocks: 0, blockedWords: undefined });
    return reply;
  }

  /** An approval, or a turn that an earlier hook did not stay for, may be about to end the goal. */
  private async afterPendingDecision(goal: Goal): Promise<Goal> {
    if (!goal.pending_decision) return goal;
    await this.client.awaitDecision(goal.pending_decision);
    return this.client.getGoal(goal.id);
  }

  private async judgeOpen(goal: Goal): Promise<Reply> {
    const { tool, event } = this.call;
    const planMode = event.planMode || (tool === 'codex' && (await isCodexPlanning(event.transcript)));
    const hasNewWork = await this.hasNewWork(goal);
    const meaning = meaningOfStop({ event: { ...event, planMode }, state: this.session.state, hasNewWork });
    const unjudged = `nothing was judged. The goal ${goal.id} is NOT witnessed yet.`;
    if ('noClaim' in meaning) return { message: `loopgate: ${meaning.noClaim}, so ${unjudged}` };
    if ('mayBeWaiting' in meaning) return this.blockForFree(BACKGROUND_WORK, BACKGROUND_WORK);
    if (goal.rules_changed && this.session.state.pin) {
      const accept = `${TOOLS[tool].command} --goal ${goal.id} --accept-config`;
      const cause = `The config has changed since the goal was pinned. Read it, and then put it back or type: ${accept}`;
      if (meaning.turn.question) throw new SetupError(cause);
      return this.blockForFree(RULES_CHANGED, cause);
    }
    return this.putToGate(goal, meaning.turn).catch((error: unknown) => {
      if (!(error instanceof UnsendableError)) throw error;
      return this.blockForFree(`The work could not be judged. ${error.message}`, error.message);
    });
  }

  private async putToGate(goal: Goal, claim: StopTurn): Promise<Reply> {
    const { tool, event, snapshot } = this.call;
    const { checkout, state } = this.session;
    const total = await sessionTokens(tool, event.transcript);
    const counted = state.tokens ?? 0;
    const spent = total === undefined || total < counted ? undefined : total - counted;
    const turn = { ...claim, goal: goal.id, turn_tokens: event.tokens ?? spent };
    const decision = await judgeWork(this.client, checkout, turn, { goal, snapshot });
    if (decision.retryable && decision.verdict === 'NOT_YET') {
      return this.blockForFree(feedbackOf(decision), `It is still undecided: ${decision.summary}`);
    }
    await this.remember({
      tokens: total ?? state.tokens,
      judged: claim.claimed_done ? decision.commit : state.judged,
      review: decision.review?.id,
      freeBlocks: 0,
    });
    return replyTo(decision);
  }

  private async hasNewWork({ base }: Goal): Promise<boolean> {
    const { checkout, state } = this.session;
    if (this.call.snapshot && (await describeUncommitted(checkout))) return true;
    return (await checkout.resolve('HEAD')) !== (state.judged ?? base);
  }

  /** Sends the agent back at no cost in turns, a few times in a row. */
  private async blockForFree(block: string, cause: string): Promise<Reply> {
    const freeBlocks = (this.session.state.freeBlocks ?? 0) + 1;
    const isOver = freeBlocks > MAX_FREE_BLOCKS;
    await this.session.update({ freeBlocks: isOver ? 0 : freeBlocks });
    if (isOver) throw new SetupError(cause);
    return { block };
  }

  private async sendBack(feedback: string, goal: Goal): Promise<Reply> {
    const { tool, event } = this.call;
    const { blocks = 0, knowsMarkers } = this.session.state;
    await this.remember({
      feedback,
      knowsMarkers: true,
      blocks: blocks + 1,
      blockedWords: tool === 'gemini' ? event.lastWords : undefined,
      backgroundTasks: event.backgroundTasks.map(({ id }) => id),
    });
    return {
      block: knowsMarkers ? feedback : `${feedback}\n\n${MARKER_INSTRUCTIONS}`,
      message: tool === 'claude' ? capWarning(blocks + 1, goal.id, process.env[CLAUDE_CAP_VARIABLE]) : undefined,
    };
  }

  /** A git folder that cannot be written must not undo a verdict. */
  private remember(change: SessionState): Promise<void> {
    return this.session.update(change).catch(() => {});
  }
}
