import type { Decision } from '../../../schemas/decision.js';
import type { Attempt, ListedTask, Obstacle } from '../../../schemas/list.js';
import type { Review } from '../../../schemas/review.js';
import type { Finding } from '../../../schemas/witness.js';
import type { LoopgateClient } from '../../client/client.js';
import { allPages } from '../../support/pages.js';
import { lastKeptWork } from './aside.js';
import type { ListRun } from './list-run.js';

export interface TaskResult extends Pick<ListedTask, 'id' | 'state' | 'status' | 'why' | 'lacks' | 'turns'> {
  title: string;
  /** Another run alone would not move it on. */
  needs_person: boolean;
  /** Its latest goal. */
  goal?: string;
  /** Oldest first: those that landed, or else those of its last attempt. */
  commits: Attempt['commits'];
  /** Where its work is, until it lands. */
  branch?: string;
  /** What keeps it from going on, besides its turns or a review. */
  obstacle?: Obstacle['kind'];
  /** What the gate said of its last claim. */
  evidence?: { summary: string; findings: Finding[] };
  /** The one that is pending. */
  review?: Pick<Review, 'id' | 'appeal' | 'question'>;
  held_out_files?: number;
  /** Absent where the agent reports none. */
  tokens?: number;
}

const FOR_A_PERSON: readonly ListedTask['state'][] = ['asking', 'in_review', 'blocked', 'exhausted', 'stuck'];

/** The stored list's tasks, with their evidence while the service can still be asked for it. */
export async function resultsOf(run: ListRun): Promise<TaskResult[]> {
  const results: TaskResult[] = [];
  let isReachable = true;
  for (const task of run.tasks) {
    const { id, state, status, why, lacks, turns, attempts } = task;
    const last = attempts.at(-1);
    const withWork = lastKeptWork(attempts);
    const details: Details | undefined = isReachable
      ? await detailsOf(run.session.client, task).catch(() => undefined)
      : undefined;
    isReachable = details !== undefined;
    results.push({
      id,
      title: run.written(task.key).title,
      state,
      status,
      // The store may have been too full to hear that the run has ended.
      why: state === 'working' ? 'It was cut off. The next run takes it up.' : why,
      lacks,
      needs_person: FOR_A_PERSON.includes(state),
      goal: last?.goal,
      commits: (last?.landed ? last : withWork)?.commits ?? [],
      branch: last?.landed ? undefined : withWork?.branch,
      obstacle: last?.dropped ? undefined : last?.obstacle?.kind,
      held_out_files: last?.held_out_files,
      turns,
      ...details,
    });
  }
  return results;
}

type Details = Pick<TaskResult, 'evidence' | 'review' | 'tokens'>;

async function detailsOf(client: LoopgateClient, { attempts, state }: ListedTask): Promise<Details> {
  const read = ({ goal }: Attempt): Promise<Decision[]> => allPages((page) => client.listDecisions({ ...page, goal }));
  const decisions = (await Promise.all(attempts.toReversed().map(read))).flat();
  const lastClaim = decisions.find(({ claimed_done, waiting }) => claimed_done && !waiting);
  const counts = decisions.flatMap(({ turn_tokens }) => turn_tokens ?? []);
  const pending = (state === 'asking' || state === 'in_review') && attempts.at(-1)?.review;
  const review = pending ? await client.getReview(pending) : undefined;
  return {
    evidence: lastClaim && { summary: lastClaim.summary ?? lastClaim.reason, findings: lastClaim.findings ?? [] },
    review: review && { id: review.id, appeal: review.appeal, question: review.question },
    tokens: counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined,
  };
}
