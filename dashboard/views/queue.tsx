import type { VNode } from 'preact';
import type { QueuedTurn } from '../../schemas/queue.js';
import { write } from '../lib/api.js';
import { linkTo, type Route } from '../lib/route.js';
import { Action } from '../parts/action.js';
import { Alert } from '../parts/alert.js';
import { Empty, Section } from '../parts/layout.js';
import { PagedList } from '../parts/paged-list.js';
import { Commit, GoalLink, LaneLink, Untrusted } from '../parts/text.js';

const FILTERS = [
  { name: 'goal', label: 'Goal' },
  { name: 'lane', label: 'Lane' },
];

function Withdraw({ turn }: { turn: QueuedTurn }): VNode {
  const name = turn.goal ?? turn.lane ?? turn.caller;
  async function run(): Promise<string> {
    await write('DELETE', `queue/${turn.id}`);
    return `Withdrew the turn of ${name}.`;
  }
  return (
    <Action run={run} question={`Withdraw the turn of ${name}? It is refused, which stops its loop.`}>
      Withdraw
    </Action>
  );
}

function QueueRow({ turn }: { turn: QueuedTurn }): VNode {
  const { id, status, created_at, progress, caller, repo, lane, goal, commit } = turn;
  return (
    <Alert
      tone={status === 'running' ? 'info' : 'plain'}
      kind={status}
      about={goal ? <GoalLink id={goal} /> : <a href={linkTo(`decisions/${id}`)}>A turn with no goal</a>}
      time={created_at}
      controls={<Withdraw turn={turn} />}
    >
      <span class="meta">
        <span>{repo}</span>
        {lane && <LaneLink id={lane} />}
        {commit && <Commit id={commit} />}
        <span>asked by {caller}</span>
        {progress && <Untrusted text={progress} limit={160} />}
      </span>
    </Alert>
  );
}

export function QueueView({ route }: { route: Route }): VNode {
  const empty = <Empty title="The queue is empty">A turn that runs tests or a command waits here for its run.</Empty>;
  return (
    <Section top title="Queue" aside={<span class="muted">In the order that they run</span>}>
      <PagedList<QueuedTurn> route={route} source="queue" fixed={{}} filters={FILTERS} empty={empty}>
        {(turns) => (
          <ul class="card rows">
            {turns.map((turn) => (
              <QueueRow key={turn.id} turn={turn} />
            ))}
          </ul>
        )}
      </PagedList>
    </Section>
  );
}
