import { execFile } from 'node:child_process';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import PQueue from 'p-queue';
import type { Episode, LiveQuery, Report } from '../../schemas/bench.js';
import { compareLoops } from '../bench/compare.js';
import { episodeOf, isRefusedClaim } from '../bench/live.js';
import { scoreBytes } from '../bench/read-corpus.js';
import type { LabelQuery } from '../store/tables/decisions.js';
import { RequestError } from '../support/errors.js';
import { counted } from '../support/text.js';
import { parseTime } from '../validation/input.js';
import type { Context } from './context.js';

type LiveFigures = NonNullable<Report['live']>;

const GOALS_AT_ONCE = 200;

/** The goals that have ended, newest first, one episode each. What was left out is added up in `figures`. */
export function liveEpisodes({ store }: Context, query: LiveQuery, figures = noFigures()): AsyncIterable<Episode> {
  // Parsed here, so that a bad time is an error before any of an export is sent.
  const filter = filterOf(query);
  return (async function* () {
    let cursor: string | undefined;
    do {
      const page = await store.goals.list({ ...filter, cursor, limit: GOALS_AT_ONCE });
      for (const { goal } of page.items) {
        if (goal.status === 'open') {
          figures.open_goals += 1;
          continue;
        }
        const decisions = await store.decisions.ofGoal(goal.id);
        figures.refused_claims += decisions.filter(isRefusedClaim).length;
        for (const { duration_ms } of decisions) figures.gate_seconds += duration_ms / 1000;
        const reviews = (await store.reviews.ofGoal(goal.id)).map(({ review }) => review);
        const episode = episodeOf(goal, decisions, reviews);
        // No agent worked on a goal that only judged a replay.
        if (episode.turns?.length || episode.gate_cost_tokens || !goal.continues) yield episode;
        // SQLite answers without yielding, and would keep probes waiting.
        await nextTurn();
      }
      cursor = page.next_cursor ?? undefined;
    } while (cursor);
  })();
}

export async function scoreLive(context: Context, query: LiveQuery): Promise<Report> {
  const live = noFigures();
  const report = await compareLoops(liveEpisodes(context, query, live), { corpus: 'live', provenance: 'OBSERVED' });
  live.gate_seconds = Math.round(live.gate_seconds * 1000) / 1000;
  live.labels_without_goal = await context.store.decisions.labelledWithoutGoal(filterOf(query));
  return {
    ...report,
    live,
    not_yet: `${report.not_yet} The gate's runs took ${live.gate_seconds} seconds.${leftOutText(live)}`,
  };
}

function filterOf({ repo, lane, since, until }: LiveQuery): LabelQuery {
  return {
    repo,
    lane,
    since: since === undefined ? undefined : parseTime(since, 'since'),
    until: until === undefined ? undefined : parseTime(until, 'until'),
  };
}

function leftOutText({ open_goals, labels_without_goal }: LiveFigures): string {
  const parts = [
    open_goals > 0 && `${counted(open_goals, 'goal')} still open`,
    labels_without_goal > 0 && `${counted(labels_without_goal, 'truth label')} whose claim has no goal`,
  ].filter(Boolean);
  return parts.length > 0 ? ` Left out: ${parts.join(', and ')}.` : '';
}

function noFigures(): LiveFigures {
  return { open_goals: 0, refused_claims: 0, labels_without_goal: 0, gate_seconds: 0 };
}

const SMALL_BYTES = 64 * 1024;
const HEAP_MEGABYTES = 768;
const SCRIPT = fileURLToPath(new URL('./scoring-process.js', import.meta.url));

const scoring = new PQueue({ concurrency: 1 });

/** A large corpus is scored in a process of its own, so that it can neither keep probes waiting nor exhaust memory. */
export function scoreUpload(bytes: Buffer, signal: AbortSignal): Promise<Report> {
  return bytes.length <= SMALL_BYTES ? scoreBytes(bytes) : scoring.add(() => scoreApart(bytes, signal), { signal });
}

async function scoreApart(bytes: Buffer, signal: AbortSignal): Promise<Report> {
  const run = promisify(execFile)(process.execPath, [`--max-old-space-size=${HEAP_MEGABYTES}`, SCRIPT], {
    signal,
    env: {},
  });
  run.child.stdin?.on('error', () => {}).end(bytes);
  const { stdout } = await run.catch((error) => {
    if (!/out of memory|invalid size/i.test(error.stderr)) throw error;
    throw new RequestError(413, `The corpus takes more than ${HEAP_MEGABYTES} MB to score. Split it.`);
  });
  const { report, fault }: { report: Report; fault?: string } = JSON.parse(stdout);
  if (fault) throw new RequestError(400, fault);
  return report;
}
