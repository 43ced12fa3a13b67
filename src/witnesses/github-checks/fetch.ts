import { type Static, Type } from '@sinclair/typebox';
import { TransientError } from '../../outbound/faults.js';
import type { GithubClient } from '../../outbound/github.js';
import type { Check } from './judge.js';

const Identified = Type.Optional(Type.Object({ id: Type.Optional(Type.Number()) }));

const CheckRun = Type.Object({
  id: Type.Optional(Type.Number()),
  name: Type.String(),
  status: Type.String(),
  conclusion: Type.Optional(Type.String()),
  html_url: Type.Optional(Type.String()),
  output: Type.Optional(Type.Object({ title: Type.Optional(Type.String()) })),
  app: Identified,
  check_suite: Identified,
});
type CheckRun = Static<typeof CheckRun>;

const Status = Type.Object({
  context: Type.String(),
  state: Type.String(),
  description: Type.Optional(Type.String()),
  target_url: Type.Optional(Type.String()),
});

const RunsPage = Type.Object({ total_count: Type.Integer(), check_runs: Type.Array(CheckRun) });
// Its own `state` is not read: that is `pending` for a commit with no statuses.
const StatusPage = Type.Object({ total_count: Type.Integer(), statuses: Type.Array(Status) });

/** The check runs and statuses that stand for a commit now. */
export async function fetchChecks(github: GithubClient, commit: string, signal: AbortSignal): Promise<Check[]> {
  const path = `${github.repo}/commits/${commit}`;
  const runPages = await github.pages(`${path}/check-runs`, { filter: 'latest' }, RunsPage, signal);
  const statusPages = await github.pages(`${path}/status`, {}, StatusPage, signal);
  const runs = runPages.flatMap((page) => page.check_runs);
  const statuses = statusPages.flatMap((page) => page.statuses);
  requireAll(runPages, new Set(runs.map((run) => run.id ?? run)));
  requireAll(statusPages, new Set(statuses.map((status) => status.context)));
  return [
    ...runs
      .filter((run) => !runs.some((other) => replaces(other, run)))
      .map((run) => ({ name: run.name, state: stateOf(run), note: run.output?.title, url: run.html_url })),
    ...statuses.map(({ context, state, description, target_url }) => ({
      name: context,
      state,
      note: description,
      url: target_url,
    })),
  ];
}

// A check that is added between two pages shifts the list, and the one that is missed may be the failure.
function requireAll(pages: { total_count: number }[], seen: Set<unknown>): void {
  if (pages.some((page) => page.total_count > seen.size)) {
    throw new TransientError('GitHub listed fewer checks than it counts for the commit.');
  }
}

function stateOf({ status, conclusion }: CheckRun): string {
  return status === 'completed' ? (conclusion ?? status) : status;
}

/**
 * In one suite, the newest run of a name stands. Two suites may be two workflows with a job of the same name, so
 * there a later run replaces only one that was called off: it never hides a failure.
 */
function replaces(later: CheckRun, run: CheckRun): boolean {
  if (later.name !== run.name || later.app?.id !== run.app?.id || (later.id ?? 0) <= (run.id ?? 0)) return false;
  if (later.check_suite?.id === run.check_suite?.id) return true;
  return ['cancelled', 'stale'].includes(stateOf(run)) && stateOf(later) !== 'skipped';
}
