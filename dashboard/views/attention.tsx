import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Escalation, LaneState } from '../../schemas/lane.js';
import type { Delivery } from '../../schemas/notification.js';
import type { Attention } from '../lib/attention.js';
import { counted, duration } from '../lib/format.js';
import type { Live } from '../lib/live.js';
import { OperatorOnly } from '../parts/action.js';
import { Badge, Mark, type Tone } from '../parts/badge.js';
import { AddTurns, CancelGoal, CloseEscalation, EndSilenceAlarm, SettleDelivery } from '../parts/controls.js';
import { Loaded, Section } from '../parts/layout.js';
import { GoalLink, LaneLink, Untrusted, When } from '../parts/text.js';

const SHOWN_OF_EACH_KIND = 5;

interface AlertProps {
  tone: Tone;
  kind: string;
  about: ComponentChildren;
  time?: string;
  controls?: ComponentChildren;
  children: ComponentChildren;
}

function Alert({ tone, kind, about, time, controls, children }: AlertProps): VNode {
  return (
    <li class="alert">
      <Badge tone={tone}>{kind}</Badge>
      <div class="alert-body">
        <span class="strong">{about}</span> <span class="muted">{time && <When time={time} />}</span>
        <p>{children}</p>
      </div>
      {controls && <OperatorOnly>{controls}</OperatorOnly>}
    </li>
  );
}

export function Stalled({ lane, escalation }: { lane: string; escalation: Escalation }): VNode {
  const { streak, first_cycle, last_cycle, unmoved, notes, opened_at } = escalation;
  const latest = notes.at(-1);
  const cycles = streak === 1 ? `cycle ${last_cycle}` : `${streak} cycles, from ${first_cycle} to ${last_cycle}`;
  return (
    <Alert
      tone="bad"
      kind="Escalation"
      about={<LaneLink id={lane} />}
      time={opened_at}
      controls={<CloseEscalation lane={lane} />}
    >
      No progress in {cycles}.{' '}
      {latest && `${latest.kind === 'resumed' ? 'Resumed' : 'Stalled again'} at cycle ${latest.cycle}. `}
      {unmoved.length > 0 && <Untrusted text={`Unmoved: ${unmoved.join(', ')}`} limit={160} />}
    </Alert>
  );
}

export function Silent({ state }: { state: LaneState }): VNode {
  const { lane, last_heard_at, silent_after_seconds = 0 } = state;
  return (
    <Alert
      tone="warn"
      kind="Silent lane"
      about={<LaneLink id={lane} />}
      time={last_heard_at}
      controls={<EndSilenceAlarm lane={lane} />}
    >
      No cycle for more than {duration(silent_after_seconds * 1000)}. Check that its loop still runs.
    </Alert>
  );
}

const DELIVERY_LOOKS = {
  failed: { tone: 'bad', kind: 'Failed delivery' },
  waiting: { tone: 'info', kind: 'Waiting' },
  delivered: { tone: 'good', kind: 'Delivered' },
  dismissed: { tone: 'info', kind: 'Dismissed' },
} as const;

export function DeliveryRow({ delivery }: { delivery: Delivery }): VNode {
  const { receiver, notification, status, attempts, answer, next_attempt_at } = delivery;
  const { lane, goal } = notification.data;
  return (
    <Alert
      {...DELIVERY_LOOKS[status]}
      about={receiver}
      time={notification.timestamp}
      controls={status === 'failed' && <SettleDelivery delivery={delivery} />}
    >
      <code>{notification.type}</code> {(goal || lane) && 'of '}
      {goal ? <GoalLink id={goal} /> : lane && <LaneLink id={lane} />}, {counted(attempts, 'attempt')}.{' '}
      {answer && <Untrusted text={answer} limit={200} />}
      {status === 'waiting' && next_attempt_at && ` Next attempt at ${new Date(next_attempt_at).toLocaleTimeString()}.`}
    </Alert>
  );
}

function alertsByKind({ stalled, silent, exhausted, refused, failed }: Attention): ComponentChildren[][] {
  return [
    stalled.map(
      ({ lane, escalation }) => escalation && <Stalled key={escalation.id} lane={lane} escalation={escalation} />,
    ),
    silent.map((state) => <Silent key={`silent ${state.lane}`} state={state} />),
    exhausted.map((goal) => (
      <Alert
        key={`exhausted ${goal.id}`}
        tone="bad"
        kind="Exhausted goal"
        about={<GoalLink id={goal.id} />}
        time={goal.ended_at}
        controls={
          <>
            <AddTurns goal={goal} />
            <CancelGoal goal={goal} />
          </>
        }
      >
        Spent {counted(goal.turns, 'turn')} with no witnessed claim.
      </Alert>
    )),
    refused.map(({ goal, decision }) => (
      <Alert
        key={decision.id}
        tone="warn"
        kind="Refused goal"
        about={<GoalLink id={goal.id} />}
        time={decision.created_at}
      >
        The gate could not look: <Untrusted text={decision.summary ?? decision.reason} limit={200} />
      </Alert>
    )),
    failed.map((delivery) => <DeliveryRow key={delivery.id} delivery={delivery} />),
  ];
}

function Alerts({ attention }: { attention: Attention }): VNode {
  const [all, setAll] = useState(false);
  const kinds = alertsByKind(attention);
  return (
    <>
      <ul class="card rows">{kinds.flatMap((alerts) => (all ? alerts : alerts.slice(0, SHOWN_OF_EACH_KIND)))}</ul>
      {kinds.some((alerts) => alerts.length > SHOWN_OF_EACH_KIND) && (
        <button type="button" class="link" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show all ${attention.total}`}
        </button>
      )}
    </>
  );
}

export function AttentionSection({ live }: { live: Live<Attention> }): VNode {
  const total = live.data?.total;
  // An all-clear that could not be refreshed is no all-clear.
  const allClear = !live.error && (
    <p class="callout good">
      <Mark tone="good" />
      Nothing needs a person: no open escalation, silent lane, exhausted goal or failed delivery.
    </p>
  );
  return (
    <Section title="Needs a person" badge={total && <Badge tone="bad">{total}</Badge>}>
      <Loaded live={live}>{(attention) => (total ? <Alerts attention={attention} /> : allClear)}</Loaded>
    </Section>
  );
}
