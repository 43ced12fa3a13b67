import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Caller } from '../schemas/caller.js';
import { BenchSection } from './bench/section.js';
import { type Upload, useUpload } from './bench/upload.js';
import { type Attention, loadAttention } from './lib/attention.js';
import { type Live, useLoaded } from './lib/live.js';
import { linkTo, type Route, useRoute } from './lib/route.js';
import { type Notice, SessionContext } from './lib/session.js';
import { Badge } from './parts/badge.js';
import { Empty, Section } from './parts/layout.js';
import { Toast } from './parts/toast.js';
import { DecisionsView, DecisionView } from './views/decisions.js';
import { DeliveriesView } from './views/deliveries.js';
import { GoalsView, GoalView } from './views/goals.js';
import { LanesView, LaneView } from './views/lanes.js';
import { Overview } from './views/overview.js';

const TABS = [
  { path: '', title: 'Overview' },
  { path: 'lanes', title: 'Lanes' },
  { path: 'goals', title: 'Goals' },
  { path: 'decisions', title: 'Decisions' },
  { path: 'bench', title: 'Bench', hiddenFrom: 'agent' },
  { path: 'deliveries', title: 'Deliveries', hiddenFrom: 'agent' },
];

// An id from a link goes into an API path, so nothing else gets through.
const ITEM_PATH = /^(lanes|goals|decisions)\/([A-Za-z0-9][\w.@-]{0,99})$/;

function View({ route, attention, upload }: { route: Route; attention: Live<Attention>; upload: Upload }): VNode {
  const [, list, id = ''] = ITEM_PATH.exec(route.path.replaceAll('%40', '@')) ?? [];
  switch (list ? `${list}/:id` : `/${route.path}`) {
    case '/':
      return <Overview attention={attention} upload={upload} />;
    case '/lanes':
      return <LanesView route={route} />;
    case 'lanes/:id':
      return <LaneView id={id} route={route} />;
    case '/goals':
      return <GoalsView route={route} />;
    case 'goals/:id':
      return <GoalView id={id} route={route} />;
    case '/decisions':
      return <DecisionsView route={route} />;
    case 'decisions/:id':
      return <DecisionView id={id} />;
    case '/bench':
      return <BenchSection route={route} upload={upload} />;
    case '/deliveries':
      return <DeliveriesView route={route} />;
    default:
      return (
        <Section top title="No such page">
          <Empty title="This link leads nowhere">
            Go to the <a href={linkTo('')}>overview</a>.
          </Empty>
        </Section>
      );
  }
}

function Freshness({ live: { error, loadedAt } }: { live: Live<unknown> }): VNode {
  return (
    <span
      class={`freshness ${error ? 'bad' : 'good'}`}
      title={loadedAt && `Updated at ${loadedAt.toLocaleTimeString()}`}
    >
      {error ? 'Not updating' : 'Live'}
    </span>
  );
}

export function Shell({ caller, onSignOut }: { caller: Caller; onSignOut?(): void }): VNode {
  const { name, role } = caller;
  const route = useRoute();
  const attention = useLoaded('attention', () => loadAttention(role));
  const upload = useUpload(role !== 'agent');
  const [notice, announce] = useState<Notice | undefined>(undefined);
  const main = useRef<HTMLElement>(null);
  const tab = TABS.find(({ path }) => path === route.path.split('/')[0]);
  const total = attention.data?.total;

  useEffect(() => {
    document.title = `${total ? `(${total}) ` : ''}${tab?.title ?? 'No such page'} · loopgate`;
  }, [total, tab]);

  // Following a link loads no page, so do what the browser would: start again from the top.
  const place = `${route.path} ${route.query.cursor}`;
  const lastPlace = useRef(place);
  useEffect(() => {
    if (lastPlace.current === place) return;
    lastPlace.current = place;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  return (
    <SessionContext.Provider value={{ role, announce }}>
      <header class="top">
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <a class="brand" href={linkTo('')}>
          <img src="assets/icon.svg" alt="" width="24" height="24" />
          loopgate
        </a>
        <nav aria-label="Views">
          {TABS.filter(({ hiddenFrom }) => hiddenFrom !== role).map(({ path, title }) => (
            <a key={path} href={linkTo(path)} aria-current={path === tab?.path ? 'page' : undefined}>
              {title}
              {path === '' && total && <Badge tone="bad">{total}</Badge>}
            </a>
          ))}
        </nav>
        <div class="caller">
          <Freshness live={attention} />
          <span class="muted">{onSignOut ? `${name} (${role})` : role}</span>
          {onSignOut && (
            <button type="button" class="link" onClick={onSignOut}>
              Sign out
            </button>
          )}
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <View route={route} attention={attention} upload={upload} />
      </main>
      <footer>
        <a href="docs">API reference</a>
        <a href="assets/licenses.txt">Licences</a>
      </footer>
      <Toast notice={notice} onClose={announce} />
      {upload.dragging && <div class="drop-veil">Drop an episode file to score it</div>}
    </SessionContext.Provider>
  );
}
