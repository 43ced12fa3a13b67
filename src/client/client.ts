import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BenchQuery, Corpus, Episode, LiveQuery, Report } from '../../schemas/bench.js';
import type { Caller } from '../../schemas/caller.js';
import type { Page, PageQuery } from '../../schemas/common.js';
import type { Decision, DecisionQuery, PendingDecision } from '../../schemas/decision.js';
import type { Amendment, Goal, GoalQuery, GoalSpec } from '../../schemas/goal.js';
import type { Cycle, CycleRecord, LaneQuery, LaneSettings, LaneState } from '../../schemas/lane.js';
import { BUNDLE_TYPE, type BundleReceipt, type RepoSummary } from '../../schemas/repo.js';
import type { Turn } from '../../schemas/turn.js';
import { hasStatus } from './errors.js';
import { type Call, type ClientOptions, DEFAULT_WAIT_SECONDS, Transport } from './transport.js';

export interface AdjudicateOptions {
  /** Default: a new one. Give your own to repeat a turn safely after your program restarts. */
  idempotencyKey?: string;
  /** Called with what is being waited for: a step of a test run, or the cause of a retryable decision. */
  onWait?: (what: string, pending?: PendingDecision) => void;
}

const segment = encodeURIComponent;
const MAX_RESUBMISSIONS = 3;

/** The HTTP API, typed. A refused request, or a service that stays out of reach, throws `LoopgateError`. */
export class LoopgateClient {
  private readonly http: Transport;

  constructor(private readonly options: ClientOptions) {
    this.http = new Transport(options);
  }

  /** Judges one turn. The decision is `retryable` only where it still was after `waitSeconds`. */
  async adjudicate(turn: Turn, { idempotencyKey = randomUUID(), onWait }: AdjudicateOptions = {}): Promise<Decision> {
    const { waitSeconds = DEFAULT_WAIT_SECONDS, signal } = this.options;
    const deadline = Date.now() + waitSeconds * 1000;
    for (let asked = 0; ; asked++) {
      // The same key would get the same retryable answer.
      const decision = await this.decide(turn, asked ? `${idempotencyKey}.${asked}` : idempotencyKey, onWait);
      const left = deadline - Date.now();
      if (!decision.retryable || left <= 0) return decision;
      onWait?.(decision.summary ?? decision.reason);
      await sleep(Math.min(1000 * 1.5 ** asked, 30_000, left), undefined, { signal });
    }
  }

  private async decide(turn: Turn, key: string, onWait: AdjudicateOptions['onWait']): Promise<Decision> {
    const headers = { 'idempotency-key': key, prefer: 'respond-async' };
    const submission: Call = { method: 'POST', path: '/adjudicate', json: turn, headers, slow: true };
    let answer = await this.http.send(submission);
    for (let polls = 0, resubmissions = 0; answer.status === 202; polls++) {
      const pending = this.http.parse<PendingDecision>(answer);
      onWait?.(pending.progress ?? pending.status, pending);
      const pause = Math.max(answer.retryAfterMs ?? 0, Math.min(50 * 1.3 ** polls, 1000));
      await sleep(pause, undefined, { signal: this.options.signal });
      // By id and not by `Location`, so that the token goes nowhere else and a proxy's path prefix is kept.
      answer = await this.http.send({ method: 'GET', path: `/decisions/${segment(pending.id)}` }).catch((error) => {
        // A service that restarted may have lost the turn.
        if (!hasStatus(error, 404) || ++resubmissions > MAX_RESUBMISSIONS) throw error;
        return this.http.send(submission);
      });
    }
    return this.http.parse(answer);
  }

  getDecision(id: string): Promise<Decision | PendingDecision> {
    return this.get(`/decisions/${segment(id)}`);
  }

  listDecisions(query?: DecisionQuery): Promise<Page<Decision>> {
    return this.get('/decisions', query);
  }

  labelDecision(id: string, truth: boolean): Promise<Decision> {
    return this.http.json({ method: 'PUT', path: `/decisions/${segment(id)}/truth`, json: { truth } });
  }

  pinGoal(id: string, spec: GoalSpec): Promise<Goal> {
    return this.http.json({ method: 'PUT', path: `/goals/${segment(id)}`, json: spec, slow: true });
  }

  getGoal(id: string): Promise<Goal> {
    return this.get(`/goals/${segment(id)}`);
  }

  listGoals(query?: GoalQuery): Promise<Page<Goal>> {
    return this.get('/goals', query);
  }

  amendGoal(id: string, amendment: Amendment): Promise<Goal> {
    const path = `/goals/${segment(id)}/amendments`;
    return this.http.json({ method: 'POST', path, json: amendment, unrepeatable: true });
  }

  cancelGoal(id: string): Promise<Goal> {
    return this.http.json({ method: 'DELETE', path: `/goals/${segment(id)}` });
  }

  recordCycle(lane: string, cycle: Cycle, options: { idempotencyKey?: string } = {}): Promise<LaneState> {
    const headers = { 'idempotency-key': options.idempotencyKey ?? randomUUID() };
    return this.http.json({ method: 'POST', path: `/lanes/${segment(lane)}/streak`, json: cycle, headers });
  }

  getLane(lane: string): Promise<LaneState> {
    return this.get(`/lanes/${segment(lane)}/streak`);
  }

  listLanes(query?: LaneQuery): Promise<Page<LaneState>> {
    return this.get('/lanes', query);
  }

  listCycles(lane: string, query?: PageQuery): Promise<Page<CycleRecord>> {
    return this.get(`/lanes/${segment(lane)}/cycles`, query);
  }

  configureLane(lane: string, settings: LaneSettings): Promise<LaneState> {
    return this.http.json({ method: 'PUT', path: `/lanes/${segment(lane)}`, json: settings });
  }

  closeEscalation(lane: string): Promise<LaneState> {
    return this.http.json({ method: 'DELETE', path: `/lanes/${segment(lane)}/escalation` });
  }

  bench(query?: BenchQuery): Promise<Report> {
    return this.http.json({ method: 'GET', path: '/bench', query, slow: true });
  }

  /** Scores episodes of your own. A string is the text of a JSON or JSON Lines file. */
  scoreEpisodes(corpus: Corpus | Episode[] | string): Promise<Report> {
    const bytes = typeof corpus === 'string' ? corpus : JSON.stringify(corpus);
    const headers = { 'content-type': 'application/json' };
    return this.http.json({ method: 'POST', path: '/bench', bytes, headers, slow: true });
  }

  async listEpisodes(query?: LiveQuery): Promise<Episode[]> {
    const { text } = await this.http.send({ method: 'GET', path: '/bench/episodes', query, slow: true });
    return text.split('\n').flatMap((line) => (line ? [JSON.parse(line) as Episode] : []));
  }

  whoami(): Promise<Caller> {
    return this.get('/whoami');
  }

  listRepos(): Promise<Page<RepoSummary>> {
    return this.get('/repos');
  }

  /** Which of up to 100 full commit ids the service has. */
  async knownCommits(repo: string, ids: readonly string[]): Promise<string[]> {
    const path = `/repos/${segment(repo)}/commits`;
    const page = await this.http.json<Page<string>>({ method: 'GET', path, query: { ids: ids.join() }, slow: true });
    return page.items;
  }

  sendBundle(repo: string, bundle: Uint8Array): Promise<BundleReceipt> {
    const path = `/repos/${segment(repo)}/bundles`;
    const headers = { 'content-type': BUNDLE_TYPE };
    return this.http.json({ method: 'POST', path, bytes: bundle, headers, slow: true });
  }

  private get<T>(path: string, query?: object): Promise<T> {
    return this.http.json({ method: 'GET', path, query });
  }
}
