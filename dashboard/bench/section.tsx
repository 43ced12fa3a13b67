import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { Report } from '../../schemas/bench.js';
import { type Query, read, request, withQuery } from '../lib/api.js';
import { counted } from '../lib/format.js';
import { useLoaded } from '../lib/live.js';
import { linkTo, type Route } from '../lib/route.js';
import { Action } from '../parts/action.js';
import { type Filter, Filters, queryOf } from '../parts/filters.js';
import { Empty, Loaded, Section } from '../parts/layout.js';
import { ReportDetails } from './details.js';
import { ReportCard } from './report.js';
import type { Upload } from './upload.js';

// Scoring reads every goal, so it is asked for less often than the lists are.
const REFRESH_MS = 60_000;
const EXAMPLE = '{"id": "e1", "turns": [{"claimed_done": true, "witnessed": false, "turn_tokens": 900}]}';
const SOURCES = { live: 'Your goals', 'built-in': 'Simulated', file: 'A file' };
const FILTERS: Filter[] = [
  { name: 'repo', label: 'Repo' },
  { name: 'lane', label: 'Lane' },
  { name: 'since', label: 'Pinned since', time: true },
  { name: 'until', label: 'Pinned until', time: true },
];

/** With no source named: the service's own goals, or the simulated corpus until one of them has ended. */
async function loadReport(source: string | undefined, filters: Query): Promise<Report> {
  if (source && source !== 'live') return read('bench', { source });
  const observed = await read<Report>('bench', { source: 'live', ...filters });
  return source || observed.naive.episodes > 0 || observed.live?.labels_without_goal ? observed : read('bench');
}

async function exportEpisodes(filters: Query): Promise<string> {
  const episodes = await (await request(withQuery('bench/episodes', filters))).blob();
  const link = Object.assign(document.createElement('a'), {
    href: URL.createObjectURL(episodes),
    download: 'episodes.jsonl',
  });
  link.click();
  URL.revokeObjectURL(link.href);
  return `Exported ${link.download}.`;
}

function FileButton({ upload }: { upload: Upload }): VNode {
  const input = useRef<HTMLInputElement>(null);
  function take({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    upload.score([...(currentTarget.files ?? [])]);
    // Lets the same file be chosen again once it has been edited.
    currentTarget.value = '';
  }
  return (
    <>
      <input ref={input} type="file" hidden onChange={take} />
      <button type="button" onClick={() => input.current?.click()}>
        Choose or drop an episode file
      </button>
    </>
  );
}

function Scored({ report, name, detailed }: { report: Report; name?: string; detailed: boolean }): VNode {
  if (report.live && report.naive.episodes === 0) {
    const labels = report.live.labels_without_goal;
    return (
      <Empty title="No ended goal to score">
        A goal becomes an episode when it ends. This leaves out {counted(report.live.open_goals, 'open goal')}
        {labels > 0 && `, and ${counted(labels, 'truth label')} whose claim has no goal`}. Widen any filters, drop an
        episode file here, or see the <a href={linkTo('bench', { source: 'built-in' })}>simulated corpus</a>.
      </Empty>
    );
  }
  return (
    <>
      <ReportCard report={report} name={name} />
      {detailed && <ReportDetails report={report} />}
    </>
  );
}

function Sources({ current }: { current?: string }): VNode {
  return (
    <nav class="segments" aria-label="Episodes to score">
      {Object.entries(SOURCES).map(([source, label]) => (
        <a key={source} href={linkTo('bench', { source })} aria-current={source === current}>
          {label}
        </a>
      ))}
    </nav>
  );
}

/** The whole view where there is a `route`; without one, the overview's summary. */
export function BenchSection({ route, upload }: { route?: Route; upload: Upload }): VNode {
  const filters = route ? queryOf(route, FILTERS) : {};
  const asked = route?.query.source || (Object.values(filters).some(Boolean) ? 'live' : undefined);
  const fetched = useLoaded(
    withQuery('bench', { source: asked, ...filters }),
    async () => (asked === 'file' ? undefined : loadReport(asked, filters)),
    { everyMs: REFRESH_MS },
  );
  const source = asked ?? (fetched.data && (fetched.data.live ? 'live' : 'built-in'));
  const file = source === 'file' ? upload.file : undefined;
  const aside = (
    <>
      {!route && <a href={linkTo('bench')}>Every figure</a>}
      {route && source === 'live' && <Action run={() => exportEpisodes(filters)}>Export episodes</Action>}
      <FileButton upload={upload} />
    </>
  );
  return (
    <Section top={Boolean(route)} title="Bench" badge={route && <Sources current={source} />} aside={aside}>
      {route && source === 'live' && <Filters route={route} filters={FILTERS} keep={{ source }} />}
      {!asked && source === 'built-in' && (
        <p class="muted">No goal has ended yet. Once one has, its figures take the place of these.</p>
      )}
      {source === 'file' && !file ? (
        <Empty title="Drop an episode file anywhere on this page" command={EXAMPLE}>
          JSON or JSON Lines, up to 64 MiB. It is scored and not kept, so a link does not carry it. One episode:
        </Empty>
      ) : (
        <Loaded live={file ?? fetched}>
          {(report) => <Scored report={report} name={file?.name} detailed={Boolean(route)} />}
        </Loaded>
      )}
    </Section>
  );
}
