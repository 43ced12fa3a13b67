import { setTimeout as sleep } from 'node:timers/promises';
import type { Decision, PendingDecision } from '../../../schemas/decision.js';
import type { Goal } from '../../../schemas/goal.js';
import type { Guard } from '../../../schemas/lane.js';
import type { Checkout } from '../../client/checkout.js';
import type { LoopgateClient } from '../../client/client.js';
import { absent, UnsendableError } from '../../client/errors.js';
import { judgeWork } from '../../client/judge-checkout.js';
import { clip } from '../../support/text.js';
import { formatDuration, indent, type Printer } from '../output.js';
import { type Agent, AgentStartError, type AgentTurn, runAgent } from './agent.js';
import { AT_ONCE_MS, Backoff } from './backoff.js';
import { hasPromised } from './promise.js';
import { composePrompt } from './prompt.js';

export interface LoopSettings {
  client: LoopgateClient;
  checkout: Checkout;
  agent: Agent;
  task: string;
  promise?: string;
  snapshot?: boolean;
  maxPauseSeconds: number;
  /** Throws where the goal has been changed in a way that this run must not believe. */
  inspect?(goal: Goal): void;
  onPending?(decision: string): void;
  out: Printer;
  signal: AbortSignal;
}

export interface Ending {
  outcome: 'witnessed' | 'exhausted' | 'cancelled' | 'refused' | 'gave_up' | 'interrupted' | 'error';
  why: string;
}

const NOT_STARTED = [126, 127];
const CLAIM_CHARACTERS = 500;
const POLL_MS = 500;

/** The turns of one goal: run the agent, put its work before the gate, and tell it what the gate said. */
export class Loop {
  last?: Decision;
  /** The id of the decision that is under way. */
  pending?: string;
  private feedback?: string;
  private note?: string;
  private readonly backoff: Backoff;

  constructor(
    public goal: Goal,
    private readonly settings: LoopSettings,
  ) {
    this.backoff = new Backoff(settings.maxPauseSeconds * 1000);
  }

  async run(): Promise<Ending> {
    if (this.pending) await this.catchUp(this.pending);
    const { items } = await this.settings.client.listDecisions({ goal: this.goal.id });
    this.feedback = items.find(({ claimed_done, verdict }) => claimed_done && verdict === 'NOT_YET')?.feedback;
    while (this.goal.status === 'open') {
      const ending = await this.turn();
      if (ending) return ending;
    }
    return { outcome: this.goal.status, why: this.whyItEnded() };
  }

  /** Waits for the verdict on a turn that an earlier run did not stay for, so that no work is done past a witnessed one. */
  private async catchUp(id: string): Promise<void> {
    const { client, out, signal } = this.settings;
    const progress = out.progress();
    for (;;) {
      const answer = await client.getDecision(id).catch(absent);
      if (!answer) break;
      if ('verdict' in answer) {
        out.verdict(answer, 'The interrupted turn is ');
        this.last = answer;
        break;
      }
      progress(answer.progress ?? answer.status);
      await sleep(POLL_MS, undefined, { signal });
    }
    this.pending = undefined;
    this.goal = await client.getGoal(this.goal.id);
  }

  private async turn(): Promise<Ending | undefined> {
    const { client, agent, task, promise, out, signal } = this.settings;
    out.line(`\nTurn ${this.goal.turns + 1} of ${this.goal.max_turns}`);
    const input = composePrompt({ task, promise, feedback: this.feedback, note: this.note });
    const before = await this.stateOfCheckout();
    const turn = await runAgent(agent, input, signal);
    const failedAtOnce = await this.failedAtOnce(turn, before);
    if (failedAtOnce && !this.last && NOT_STARTED.includes(turn.exitCode ?? 0)) {
      throw new AgentStartError(
        `The agent cannot start: it ${turn.failure}, as a shell does for a command it cannot run.`,
      );
    }
    const pause = this.backoff.after(failedAtOnce, Date.now());
    if (pause === 'give up') {
      const limit = formatDuration(this.settings.maxPauseSeconds * 1000);
      return {
        outcome: 'gave_up',
        why: `The agent kept failing at once for ${limit} (--max-pause). Last it ${turn.failure}.`,
      };
    }

    const current = await client.getGoal(this.goal.id);
    this.settings.inspect?.(current);
    this.goal = current;
    if (current.status !== 'open') return undefined;

    this.note = turn.failure && `The agent ${turn.failure}, so the turn made no claim.`;
    if (!turn.failure && promise && !hasPromised(promise, turn.tail, input)) {
      this.note = `The agent did not end with ${promise} alone on a line, so the turn made no claim.`;
    }
    const until = new Date(Date.now() + pause).toISOString();
    const decision = await this.judge(turn, pause > 0 ? { paused: true, paused_until: until } : undefined);
    this.record(decision);
    if (decision.retryable) return { outcome: 'gave_up', why: `Still undecided after --wait: ${decision.summary}` };
    if (decision.verdict === 'REFUSED') {
      return { outcome: 'refused', why: `The gate could not look, and a person is needed: ${decision.summary}` };
    }
    if (pause > 0) {
      out.line(
        `The agent keeps failing at once. Pausing for ${formatDuration(pause)}, until ${until}; no turn is spent.`,
      );
      await sleep(pause, undefined, { signal });
    }
    return undefined;
  }

  private async judge({ tail }: AgentTurn, guard?: Guard): Promise<Decision> {
    const { client, checkout, snapshot, onPending, out } = this.settings;
    const { goal } = this;
    const claim = this.note ? undefined : clip(tail.trim().split('\n').at(-1) ?? '', CLAIM_CHARACTERS);
    const progress = out.progress();
    const onWait = (what: string, pending?: PendingDecision): void => {
      if (pending && pending.id !== this.pending) onPending?.(pending.id);
      this.pending = pending?.id;
      progress(what);
    };
    try {
      const turn = { claimed_done: !this.note, claim, goal: goal.id, guard };
      return await judgeWork(client, checkout, turn, { goal, snapshot, onWait });
    } catch (error) {
      // The agent can put this right, so it must not end the night.
      if (!(error instanceof UnsendableError)) throw error;
      this.note = `The work could not be judged. ${error.message}`;
      return client.adjudicate({ claimed_done: false, goal: goal.id, head_ref: goal.base, guard });
    }
  }

  private record(decision: Decision): void {
    const { out } = this.settings;
    const { lane } = decision;
    const alreadyStalled = this.last?.lane?.escalation;
    this.last = decision;
    this.pending = undefined;
    this.goal = { ...this.goal, ...decision.goal };
    if (decision.claimed_done) this.feedback = decision.feedback;
    out.verdict({ ...decision, summary: this.note ?? decision.summary });
    if (decision.claimed_done) out.findings(decision);
    if (!lane || decision.verdict === 'WITNESSED') return;
    const stalled = lane.escalation && !alreadyStalled ? '; stalled, so a person should look (the loop goes on)' : '';
    out.line(indent(`no-progress streak: ${lane.no_progress_streak} (threshold ${lane.threshold})${stalled}`));
  }

  private async failedAtOnce(turn: AgentTurn, before: string): Promise<boolean> {
    if (!turn.failure || turn.timedOut || turn.durationMs >= AT_ONCE_MS) return false;
    return (await this.stateOfCheckout()) === before;
  }

  private async stateOfCheckout(): Promise<string> {
    const { checkout } = this.settings;
    return JSON.stringify(await Promise.all([checkout.resolve('HEAD'), checkout.uncommitted()]));
  }

  private whyItEnded(): string {
    const { status, max_turns } = this.goal;
    if (status === 'cancelled') return 'The goal was cancelled.';
    if (status === 'exhausted') return `The goal is out of turns: none of its ${max_turns} was witnessed.`;
    return this.last?.verdict === 'WITNESSED' ? 'The goal is witnessed.' : 'The goal was witnessed outside this run.';
  }
}
