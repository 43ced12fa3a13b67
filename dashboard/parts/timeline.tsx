import type { VNode } from 'preact';
import type { Decision, Verdict } from '../../schemas/decision.js';
import type { Finding } from '../../schemas/witness.js';
import { shortId } from '../../src/support/text.js';
import { write } from '../lib/api.js';
import { duration } from '../lib/format.js';
import { linkTo } from '../lib/route.js';
import { Action, OperatorOnly } from './action.js';
import { Badge, Mark, type Tone } from './badge.js';
import { Commit, GoalLink, LaneLink, Untrusted, When } from './text.js';

const FINDINGS_IN_A_TURN = 5;

export interface Look {
  tone: Tone;
  words: string;
}

export const VERDICTS: Record<Verdict, Look> = {
  WITNESSED: { tone: 'good', words: 'Witnessed' },
  NOT_YET: { tone: 'bad', words: 'Not yet' },
  REFUSED: { tone: 'warn', words: 'Refused' },
};

/** Neither a turn that claims nothing nor one that waits on CI is drawn as a false claim. */
export function lookOf(decision: Decision): Look {
  if (decision.retryable) return { tone: 'info', words: 'Waiting' };
  if (!decision.claimed_done && decision.verdict === 'NOT_YET') return { tone: 'plain', words: 'No claim' };
  return VERDICTS[decision.verdict];
}

function opensWithCommit(detail: string, subject: string): boolean {
  return /^[0-9a-f]{40,64}$/.test(subject) && detail.startsWith(shortId(subject));
}

export function Findings({ findings }: { findings: Finding[] }): VNode {
  return (
    <ul class="findings">
      {findings.map(({ code, subject, detail, blocking }, position) => (
        <li key={position} class={`finding ${blocking ? 'bad' : 'plain'}`}>
          <div class="finding-head">
            <b>{blocking ? 'Blocking' : 'Note'}</b>
            <code>
              <Untrusted text={code} limit={80} />
            </code>
            {subject && !opensWithCommit(detail, subject) && (
              <code class="subject">
                <Untrusted text={subject} limit={200} />
              </code>
            )}
          </div>
          <Untrusted text={detail} />
        </li>
      ))}
    </ul>
  );
}

export function TruthBadge({ decision: { truth, verdict, retryable } }: { decision: Decision }): VNode | null {
  if (truth === undefined) return null;
  const judged = verdict !== 'REFUSED' && !retryable;
  const wrong = judged && truth !== (verdict === 'WITNESSED');
  return (
    <Badge tone={wrong ? 'warn' : 'plain'}>
      Labelled {truth ? 'done' : 'not done'}
      {wrong && ': the gate was wrong'}
    </Badge>
  );
}

export function TruthControl({ decision }: { decision: Decision }): VNode | null {
  if (!decision.claimed_done) return null;
  const label = (truth: boolean) => async (): Promise<string> => {
    await write('PUT', `decisions/${decision.id}/truth`, { truth });
    return `Labelled the work as ${truth ? 'done' : 'not done'}.`;
  };
  return (
    <OperatorOnly>
      <fieldset class="truth">
        <legend>Was it really done?</legend>
        <Action run={label(true)} pressed={decision.truth === true}>
          Done
        </Action>
        <Action run={label(false)} pressed={decision.truth === false}>
          Not done
        </Action>
      </fieldset>
    </OperatorOnly>
  );
}

export function Claim({ decision }: { decision: Decision }): VNode | null {
  const claim = [decision, ...(decision.criteria ?? [])].find(({ request }) => request?.claim)?.request?.claim;
  if (!claim) return null;
  return (
    <blockquote class="claim">
      <span class="muted">The agent said</span> <Untrusted text={claim} limit={300} />
    </blockquote>
  );
}

function Entry({ decision, inGoal }: { decision: Decision; inGoal: boolean }): VNode {
  const { tone, words } = lookOf(decision);
  const { goal, lane, findings = [] } = decision;
  const link = linkTo(`decisions/${decision.id}`);
  const shown = findings.toSorted((a, b) => Number(b.blocking) - Number(a.blocking)).slice(0, FINDINGS_IN_A_TURN);
  const summary = decision.summary ?? decision.reason;
  const summaryAddsNothing = tone === 'plain' || shown.some(({ detail }) => detail === summary);
  return (
    <li>
      <Mark tone={tone} />
      <div class="entry">
        <div class="entry-head">
          <a class="strong" href={link}>
            {words}
          </a>
          <span class="meta">
            {goal && !decision.retryable && <span>turn {goal.turns}</span>}
            {!inGoal && goal && <GoalLink id={goal.id} />}
            {!inGoal && lane && <LaneLink id={lane.lane} />}
            {decision.commit && <Commit id={decision.commit} />}
            {decision.witness && <Untrusted text={decision.witness} limit={60} />}
            <span>{duration(decision.duration_ms)}</span>
            <When time={decision.created_at} />
          </span>
          <TruthBadge decision={decision} />
          <TruthControl decision={decision} />
        </div>
        <Claim decision={decision} />
        {!summaryAddsNothing && <Untrusted text={summary} />}
        {shown.length > 0 && <Findings findings={shown} />}
        {findings.length > FINDINGS_IN_A_TURN && <a href={link}>All {findings.length} findings</a>}
      </div>
    </li>
  );
}

/** Decisions, newest first. */
export function Timeline({ decisions, inGoal = false }: { decisions: Decision[]; inGoal?: boolean }): VNode {
  return (
    <ol class="timeline">
      {decisions.map((decision) => (
        <Entry key={decision.id} decision={decision} inGoal={inGoal} />
      ))}
    </ol>
  );
}
