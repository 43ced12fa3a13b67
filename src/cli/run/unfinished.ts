import { createInterface } from 'node:readline/promises';
import type { Goal } from '../../../schemas/goal.js';
import type { LoopgateClient } from '../../client/client.js';
import { absent } from '../../client/errors.js';
import { SetupError } from '../../support/errors.js';
import { shortId } from '../../support/text.js';
import { formatCriteria } from '../criterion.js';

/** A checkout's last run. It is kept beside the store, which may be in memory, or in a folder that `git clean` removes. */
export interface LastRun {
  goal: Goal;
  /** HEAD as that run left it. */
  head?: string;
  /** A digest of the config file, where the run had its own service. */
  config?: string;
  /** A decision that was under way. The service goes on with it after a restart. */
  pending?: string;
}

export interface Unfinished {
  goal: Goal;
  /** The service does not have it. */
  lost: boolean;
}

export function isUnfinished({ status }: Goal): boolean {
  return status === 'open' || status === 'exhausted';
}

/** A goal whose work may be in this checkout and was never witnessed. `lanes` begins with the checkout's own. */
export async function findUnfinished(
  client: LoopgateClient,
  last: LastRun | undefined,
  lanes: readonly string[],
): Promise<Unfinished | undefined> {
  for (const lane of new Set(lanes)) {
    const [goal] = (await client.listGoals({ lane, status: 'open' })).items;
    if (goal) return { goal, lost: false };
  }
  const stored = last
    ? await client.getGoal(last.goal.id).catch(absent)
    : (await client.listGoals({ lane: lanes[0], limit: 1 })).items[0];
  const goal = stored ?? last?.goal;
  return goal && isUnfinished(goal) ? { goal, lost: !stored } : undefined;
}

/** Asks at the terminal. With none there, nothing is assumed: the error says how to answer. */
export async function resumeOrCancel({ goal }: Unfinished, signal: AbortSignal): Promise<'resume' | 'cancel'> {
  const state = `${goal.status}, ${formatCriteria(goal.criteria)}, from ${shortId(goal.base)}`;
  const situation =
    `This checkout has an unfinished goal, ${goal.id} (${state}). ` +
    'A new goal would take what its agent did as the base, unchecked.';
  if (process.stdin.isTTY && process.stderr.isTTY) {
    const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
    const question = `${situation}\n[r]esume it, [c]ancel it and start from here, or [q]uit? `;
    const answer = await terminal.question(question, { signal }).finally(() => terminal.close());
    if (/^r(esume)?$/i.test(answer.trim())) return 'resume';
    if (/^c(ancel)?$/i.test(answer.trim())) return 'cancel';
  }
  const more = goal.status === 'exhausted' ? ` --max-turns ${goal.turns * 2}` : '';
  throw new SetupError(
    `${situation}\n  To resume it, add: --goal ${goal.id}${more}\n  To cancel it and start from here, add: --fresh`,
  );
}
