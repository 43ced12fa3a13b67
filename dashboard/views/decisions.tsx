import type { VNode } from 'preact';
import type { CriterionResult, Decision, PendingDecision } from '../../schemas/decision.js';
import type { Request } from '../../schemas/turn.js';
import { criterionText, duration, number } from '../lib/format.js';
import { useLive } from '../lib/live.js';
import type { Route } from '../lib/route.js';
import { findingsOf, lookOf, VERDICTS } from '../lib/turns.js';
import { Badge } from '../parts/badge.js';
import { WhatChanged } from '../parts/changes.js';
import { Empty, Facts, Loaded, Section } from '../parts/layout.js';
import { PagedList } from '../parts/paged-list.js';
import { GoalLink, LaneLink, ReviewLink, Untrusted } from '../parts/text.js';
import { AgentsWords, Findings, Timeline } from '../parts/timeline.js';
import { TruthBadge, TruthControl } from '../parts/truth.js';

const FILTERS = [
  { name: 'verdict', label: 'Verdict', options: { WITNESSED: 'Witnessed', NOT_YET: 'Not yet', REFUSED: 'Refused' } },
  { name: 'goal', label: 'Goal' },
  { name: 'lane', label: 'Lane' },
];

export function DecisionsView({ route }: { route: Route }): VNode {
  const empty = (
    <Empty title="No decisions yet" command="loopgate check">
      Every turn that the gate judges is kept here. Claim done for a checkout to see one:
    </Empty>
  );
  return (
    <Section top title="Decisions" aside={<span class="muted">Newest first</span>}>
      <PagedList<Decision> route={route} source="decisions" fixed={{ limit: 25 }} filters={FILTERS} empty={empty}>
        {(decisions) => (
          <div class="card padded">
            <Timeline decisions={decisions} />
          </div>
        )}
      </PagedList>
    </Section>
  );
}

function askedText({ ref, claim, ...criterion }: Request): string {
  return criterionText(criterion);
}

function CriterionRow({ result: { verdict, request, witness, summary, reason } }: { result: CriterionResult }): VNode {
  return (
    <li class="alert">
      <Badge tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].words}</Badge>
      <div class="alert-body">
        <code class="strong">{request && <Untrusted text={askedText(request)} />}</code>
        <span class="muted">{witness && <Untrusted text={witness} limit={60} />}</span>
        <p>
          <Untrusted text={summary ?? reason} />
        </p>
      </div>
    </li>
  );
}

function reported(count: number | undefined): string {
  return count === undefined ? 'not reported' : number(count);
}

function DecisionFacts({ decision }: { decision: Decision }): VNode {
  const { goal, lane, commit, base, witness } = decision;
  const review = decision.after_review ?? decision.review?.id;
  return (
    <Facts
      of={{
        Verdict: <code>{decision.verdict}</code>,
        Reason: (
          <code>
            <Untrusted text={decision.reason} limit={80} />
          </code>
        ),
        Rung: witness && <Untrusted text={witness} limit={60} />,
        Goal: goal && <GoalLink id={goal.id} />,
        Turn: goal && `${number(goal.turns)} of ${number(goal.max_turns)}`,
        Review: review && <ReviewLink id={review}>Open it</ReviewLink>,
        Lane: lane && <LaneLink id={lane.lane} />,
        Repo: decision.repo,
        'Asked by': decision.caller,
        When: new Date(decision.created_at).toLocaleString(),
        Took: duration(decision.duration_ms),
        Sandbox: decision.sandbox,
        'Turn tokens': reported(decision.turn_tokens),
        'Slop units': reported(decision.slop_units),
        Commit: commit && <code>{commit}</code>,
        Base: base && <code>{base}</code>,
      }}
    />
  );
}

function Decided({ decision }: { decision: Decision }): VNode {
  const { tone, words } = lookOf(decision);
  const { criteria = decision.request ? [decision] : [], summary, feedback } = decision;
  const findings = findingsOf(decision);
  const badges = (
    <>
      <Badge tone={tone}>{words}</Badge>
      <TruthBadge decision={decision} />
    </>
  );
  return (
    <>
      <Section top title="Decision" badge={badges} aside={<TruthControl decision={decision} />}>
        <div class="card padded">
          <AgentsWords decision={decision} />
          {summary && <Untrusted text={summary} />}
          <DecisionFacts decision={decision} />
        </div>
      </Section>
      {criteria.length > 0 && (
        <Section title="Criteria">
          <ul class="card rows">
            {criteria.map((result, position) => (
              <CriterionRow key={position} result={result} />
            ))}
          </ul>
        </Section>
      )}
      {findings.length > 0 && (
        <Section title="Findings">
          <div class="card padded">
            <Findings findings={findings} />
          </div>
        </Section>
      )}
      {decision.commit && (
        <Section title="What changed">
          <div class="card padded">
            <WhatChanged decision={decision.id} />
          </div>
        </Section>
      )}
      {feedback && (
        <Section title="What the agent was told">
          <pre class="card padded">
            <Untrusted text={feedback} limit={4000} />
          </pre>
        </Section>
      )}
    </>
  );
}

export function DecisionView({ id }: { id: string }): VNode {
  const live = useLive<Decision | PendingDecision>(`decisions/${id}`);
  const undecided = ({ status, progress }: PendingDecision): VNode => (
    <Section top title="Decision" badge={<Badge tone="info">{status}</Badge>}>
      <Empty title="Not decided yet">
        <Untrusted text={progress ?? 'The verdict will appear here.'} />
      </Empty>
    </Section>
  );
  return (
    <Loaded live={live}>{(found) => ('verdict' in found ? <Decided decision={found} /> : undecided(found))}</Loaded>
  );
}
