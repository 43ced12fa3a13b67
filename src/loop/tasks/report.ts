import type { Decision } from '../../../schemas/decision.js';
import type { Goal } from '../../../schemas/goal.js';
import type { Attempt, ListedTask, Obstacle } from '../../../schemas/list.js';
import type { Review } from '../../../schemas/review.js';
import type { Finding } from '../../../schemas/witness.js';
import type { LoopgateClient } from '../../client/client.js';
import { whatWentUnread } from '../../goals/readings.js';
import { awaitedBy, codeToCome, lastKeptWork, sinceRestart, WITH_OWNER } from '../../lists/standing.js';
import { carrierOf } from '../../lists/train.js';
import { totalCost } from '../../support/cost.js';
import { allPages } from '../../support/pages.js';
import { oneLine } from '../../support/text.js';
import type { Costs } from '../budget.js';
import { withUnacceptedWork } from './accepted.js';
import { goalPrefixOf } from './attempts.js';
import type { ListRun } from './list-run.js';

export interface TaskResult
  extends Pick<ListedTask, 'id' | 'kind' | 'state' | 'status' | 'why' | 'lacks' | 'turns' | 'order'> {
  title: string;
  /** Another run alone would not move it on. */
  needs_person: boolean;
  /** Its latest goal. */
  goal?: string;
  /** Oldest first: those that landed, or else those of its last attempt. */
  commits: Attempt['commits'];
  /** Where its work is, until it lands. For an accepted task, where the rest of its work is. */
  branch?: string;
  /** The commit that `task accept` would land it up to. */
  acceptable?: string;
  /** What its agent said at the end of its last turn. It is the agent's own text, and no evidence. */
  last_words?: string;
  /** What keeps it from going on, besides its turns or a review. */
  obstacle?: Obstacle['kind'];
  /** What the gate said of its last claim. */
  evidence?: { summary: string; findings: Finding[] };
  /** The one that is pending. */
  review?: Pick<Review, 'id' | 'appeal' | 'question'>;
  held_out_files?: number;
  /** What the examiner drew from the task. */
  requirements?: string[];
  /** Why the examiner left no held-out tests, where the task called for some. */
  no_tests?: string;
  /** Where it had no reviewer: a sentence on what was therefore not checked. */
  unread?: string;
  /** The agent's own. Absent where it reports none. */
  tokens?: number;
  /** Over all runs. A role that never ran is absent. */
  costs?: Costs;
}

const FOR_A_PERSON: readonly ListedTask['state'][] = ['asking', 'in_review', 'blocked', 'exhausted', 'stuck', 'manual'];
const LAST_WORDS_CHARACTERS = 2000;

/** The stored list's tasks, with their evidence while the service can still be asked for it. */
export async function resultsOf(run: ListRun): Promise<TaskResult[]> {
  const results: TaskResult[] = [];
  const goals = await allPages((page) => run.session.client.listGoals({ ...page, list: run.list.id })).catch(
    () => undefined,
  );
  let isReachable = goals !== undefined;
  for (const task of run.tasks) {
    const { id, kind, state, status, why, lacks, turns, attempts, order } = task;
    const last = attempts.at(-1);
    const withWork = lastKeptWork(attempts);
    const landed = last?.landed && !last.retired ? (last.accepted ?? last) : undefined;
    const waitsForOwner =
      state === 'awaiting_code'
        ? !codeToCome(task, run.tasks)
        : (state === 'open' || state === 'queued') &&
          awaitedBy(task, run.tasks).some((other) => WITH_OWNER.includes(other.state));
    const own = goals?.filter((goal) => goal.id.startsWith(goalPrefixOf(run, task))) ?? [];
    const details: Details | undefined = isReachable
      ? await detailsOf(run.session.client, task, own).catch(() => undefined)
      : undefined;
    isReachable = details !== undefined;
    const carrier = carrierOf(task, run.tasks);
    results.push({
      id,
      title: run.written(task.key).title,
      kind,
      state,
      status,
      // The store may have been too full to hear that the run has ended.
      why: state === 'working' ? 'It was cut off. The next run takes it up.' : why,
      lacks,
      needs_person: FOR_A_PERSON.includes(state) || waitsForOwner,
      order,
      goal: last?.goal,
      commits: (landed ?? withWork)?.commits ?? [],
      branch: (landed ? withUnacceptedWork(task).at(-1) : withWork)?.branch,
      acceptable:
        lacks && !order && !last?.retired && kind !== 'manual'
          ? (withWork?.commits.at(-1)?.id ?? withWork?.uncommitted)
          : undefined,
      obstacle: last?.retired || (order && state !== 'stuck' && state !== 'blocked') ? undefined : last?.obstacle?.kind,
      held_out_files: last?.held_out_files,
      turns,
      ...details,
      // What the gate said of such tests, it said while they failed.
      ...(carrier && {
        evidence: { summary: `Its tests landed with task ${carrier.id}, which is ${carrier.status}.`, findings: [] },
      }),
    });
  }
  return results;
}

type Details = Pick<
  TaskResult,
  'evidence' | 'last_words' | 'review' | 'requirements' | 'no_tests' | 'unread' | 'tokens' | 'costs'
>;

async function detailsOf(
  client: LoopgateClient,
  { attempts, state }: ListedTask,
  goals: readonly Goal[],
): Promise<Details> {
  const read = ({ goal }: Attempt): Promise<Decision[]> => allPages((page) => client.listDecisions({ ...page, goal }));
  const decisions = (await Promise.all(attempts.toReversed().map(read))).flat();
  const current = decisions.filter(({ goal }) => sinceRestart(attempts).some((attempt) => attempt.goal === goal?.id));
  const lastClaim = current.find(({ claimed_done, waiting }) => claimed_done && !waiting);
  const lastTurn = current.find(({ replay, after_review, waiting }) => !replay && !after_review && !waiting);
  // A retryable turn is sent again with the same cost, unless it is the latest.
  const turns = decisions.filter(({ retryable }, at) => !retryable || at === 0);
  const costs = {
    agent: totalCost(turns.map(({ turn_tokens: tokens, turn_dollars: dollars }) => ({ tokens, dollars }))),
    examiner: totalCost(goals.map(({ examination }) => examination?.cost)),
    reviewer: totalCost(goals.map(({ reviewer_cost }) => reviewer_cost)),
  };
  const goal = goals.find(({ id }) => id === attempts.at(-1)?.goal);
  const pending = (state === 'asking' || state === 'in_review') && attempts.at(-1)?.review;
  const review = pending ? await client.getReview(pending) : undefined;
  return {
    evidence: lastClaim && { summary: lastClaim.summary ?? lastClaim.reason, findings: lastClaim.findings ?? [] },
    last_words: lastTurn && wordsOf(lastTurn),
    review: review && { id: review.id, appeal: review.appeal, question: review.question },
    requirements: goal?.examination?.requirements,
    no_tests: goal?.examination?.no_tests,
    unread: goal && whatWentUnread(goal),
    tokens: costs.agent?.tokens,
    costs,
  };
}

function wordsOf({ claim, request, criteria = [], appeal, question }: Decision): string | undefined {
  const words = [claim, request?.claim, ...criteria.map((one) => one.request?.claim), appeal, question].find(Boolean);
  return words && oneLine(words, LAST_WORDS_CHARACTERS);
}
