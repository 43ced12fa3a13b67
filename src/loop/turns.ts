import { setTimeout as sleep } from 'node:timers/promises';
import type { Decision } from '../../schemas/decision.js';
import type { Goal } from '../../schemas/goal.js';
import type { Guard } from '../../schemas/lane.js';
import { absent, UnsendableError } from '../client/errors.js';
import { judgeWork } from '../client/judge-checkout.js';
import { digest } from '../support/digest.js';
import { formatDuration } from '../support/duration.js';
import { requireStarted } from './agent.js';
import { Backoff, DEFAULT_MAX_PAUSE_SECONDS } from './backoff.js';
import { type Claim, callsPerson, idleFailureOf, readClaim } from './claim.js';
import { type Ending, endingAfter, endingOfGoal, limitEnding } from './ending.js';
import { INSIDE_RUN } from './environment.js';
import { composePrompt } from './prompt.js';
import { requireUntouched } from './rules.js';
import { awaitRuling, reviewsOf, rulingsIn } from './rulings.js';
import type { Session } from './session.js';
import { startProgram } from './start-program.js';

export interface Assignment {
  task: string;
  env?: Record<string, string>;
  /** How long to wait for a ruling. Without it, a pending review ends the turns at once. */
  rulingWaitMs?: number;
  /** The subject of a snapshot that is to be kept as a commit. */
  commitSubject?: string;
  /** A check of its own before each claim. What it gives is told to the agent, and the claim is not made. */
  objection?(): Promise<string | undefined>;
}

/** The turns of one goal: run the agent, put its work before the gate, and tell it what the gate said. */
export class Turns {
  last?: Decision;
  private feedback?: string;
  private rulings: string[] = [];
  private note?: string;
  private wasRefusedBefore = false;
  private readonly pinned: Goal;
  private readonly maxPauseMs: number;
  private readonly backoff: Backoff;

  constructor(
    private readonly session: Session,
    public goal: Goal,
    private readonly assignment: Assignment,
  ) {
    this.pinned = goal;
    this.maxPauseMs = (session.options.maxPauseSeconds ?? DEFAULT_MAX_PAUSE_SECONDS) * 1000;
    this.backoff = new Backoff(this.maxPauseMs);
  }

  async run(): Promise<Ending> {
    await this.catchUp();
    while (this.goal.status === 'open') {
      const { review } = this.goal;
      const ending = review ? await this.awaitReview(review.id) : (limitEnding(this.session) ?? (await this.turn()));
      if (ending) return ending;
    }
    return endingOfGoal(this.goal, this.last);
  }

  /** Learns what happened while no agent ran. A decision under way is waited for, so that no work goes past it. */
  private async catchUp(): Promise<void> {
    const { patientClient: client, emit } = this.session;
    const { id } = this.goal;
    const underWay = (await client.getGoal(id)).pending_decision ?? this.goal.pending_decision;
    if (underWay) await client.awaitDecision(underWay, (what) => emit({ type: 'waiting', what })).catch(absent);
    this.goal = await client.getGoal(id);
    const { items } = await client.listDecisions({ goal: id });
    const [latest] = items;
    if (latest && (underWay || (latest.after_review && this.last))) {
      this.last = latest;
      emit({ type: 'caught_up', decision: latest });
    }
    this.feedback = feedbackOf(items.find(({ claimed_done, verdict }) => claimed_done && verdict === 'NOT_YET'));
    this.wasRefusedBefore = items.some(({ verdict, retryable }) => verdict === 'REFUSED' && !retryable);
    this.rulings = rulingsIn(await reviewsOf(this.session, id));
  }

  private async awaitReview(id: string): Promise<Ending | undefined> {
    const { rulingWaitMs } = this.assignment;
    if (rulingWaitMs === undefined || !(await awaitRuling(this.session, this.goal.id, id, rulingWaitMs))) {
      return { outcome: 'awaiting_review', why: `The goal waits for a person's ruling on the review ${id}.` };
    }
    await this.catchUp();
    return undefined;
  }

  private async turn(): Promise<Ending | undefined> {
    const { session, assignment } = this;
    const { options, checkout, emit } = session;
    emit({ type: 'turn_started', goal: this.goal });
    const { promise, snapshot } = options;
    const told = { feedback: this.feedback, rulings: this.rulings, note: this.note };
    const input = composePrompt({ task: assignment.task, promise, snapshot, ...told });
    const before = await checkout.state();
    const ran = await startProgram(session, options.agent, input, {
      cwd: options.folder,
      env: { ...assignment.env, [INSIDE_RUN]: this.goal.id },
      show: (text, stream) => emit({ type: 'agent_output', stream, text }),
    });
    const after = await checkout.state();
    const isUnchanged = digest(after) === digest(before);
    session.agentHasWorked ||= snapshot ? !isUnchanged : after.head !== before.head;

    const claim = readClaim(ran, input, promise);
    if (ran.fault?.lasting) {
      return { outcome: 'gave_up', why: `The agent cannot work: ${ran.fault.message}`, reason: 'agent_unusable' };
    }
    const failure = isUnchanged ? idleFailureOf(ran, claim) : undefined;
    if (failure && !this.last) requireStarted(ran);
    const pause = this.backoff.after(failure, Date.now());
    if (pause === 'give up') {
      const why = `The agent kept failing with nothing done for ${formatDuration(this.maxPauseMs)} (--max-pause).`;
      return { outcome: 'gave_up', why: `${why} Last it ${ran.failure}.`, reason: 'agent_failing' };
    }

    await this.reloadGoal();
    if (this.goal.status !== 'open') return undefined;
    const until = new Date(Date.now() + pause).toISOString();
    const decision = await this.judge(claim, pause > 0 ? { paused: true, paused_until: until } : undefined);
    const ending = endingAfter(decision, this.wasRefusedBefore);
    if (ending) return ending;
    const isStuck = !session.agentHasWorked && (isUnchanged || !ran.mayCommit);
    if (ran.refused && isStuck && !callsPerson(claim) && decision.verdict !== 'WITNESSED') {
      return { outcome: 'gave_up', why: ran.refused, reason: 'tools_refused' };
    }
    if (pause > 0) {
      const text = `Pausing for ${formatDuration(pause)}, until ${until}, since nothing was done. No turn is spent.`;
      emit({ type: 'notice', text });
      await sleep(session.budget.within(pause), undefined, { signal: session.signal });
    }
    return undefined;
  }

  private async reloadGoal(): Promise<void> {
    const current = await this.session.patientClient.getGoal(this.goal.id);
    if (this.session.options.config) requireUntouched(this.pinned, current);
    this.goal = current;
  }

  private async judge(claim: Claim, guard?: Guard): Promise<Decision> {
    const { patientClient: client, checkout, options, emit } = this.session;
    const { goal } = this;
    const { commitSubject, objection } = this.assignment;
    const turn = { ...claim.turn, goal: goal.id, guard };
    const withdrawn = { ...turn, claimed_done: false, appeal: undefined };
    let decision: Decision;
    try {
      this.note = claim.note ?? (turn.claimed_done ? await objection?.() : undefined);
      decision = await judgeWork(client, checkout, this.note ? withdrawn : turn, {
        goal,
        snapshot: options.snapshot,
        snapshotSubject: commitSubject,
        snapshotAsUser: commitSubject !== undefined,
        onWait: (what) => emit({ type: 'waiting', what }),
      });
    } catch (error) {
      // The agent can put this right, so it must not end the night.
      if (!(error instanceof UnsendableError)) throw error;
      this.note = `The work could not be judged. ${error.message}`;
      decision = await client.adjudicate({ ...withdrawn, head_ref: goal.base });
    }
    this.last = decision;
    this.goal = await client.getGoal(goal.id);
    if (decision.claimed_done) this.feedback = feedbackOf(decision);
    emit({ type: 'turn_judged', decision, note: this.note });
    // Its review may have been ruled on already.
    if (decision.review?.status === 'pending' && !this.goal.review) await this.catchUp();
    return decision;
  }
}

/** A claim that opened a review was told to wait. By the next turn, the ruling has taken the place of that. */
function feedbackOf(decision?: Decision): string | undefined {
  return decision?.review?.status === 'pending' ? undefined : decision?.feedback;
}
