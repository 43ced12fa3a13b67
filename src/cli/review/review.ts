import type { Review, ReviewQuery, ReviewStatus, Ruling } from '../../../schemas/review.js';
import type { LoopgateClient } from '../../client/client.js';
import { SetupError } from '../../support/errors.js';
import { allPages } from '../../support/pages.js';
import { counted, oneLine, shortId } from '../../support/text.js';
import type { CommonOptions } from '../commands/options.js';
import { withService } from '../connect.js';
import { interruptible } from '../failure.js';
import { indent, minuteOf, Printer } from '../output.js';
import { askForRuling, hasTerminal } from './ask.js';
import { describeRuling, printReview, rulingCommands } from './print.js';

type ListOptions = CommonOptions & Omit<ReviewQuery, 'status'> & { status?: ReviewStatus | 'all' };

const out = new Printer();

export function listReviews({ config, json, status = 'pending', ...query }: ListOptions): Promise<void> {
  return withService({ config }, async ({ client }) => {
    const page = await client.listReviews({ ...query, status: status === 'all' ? undefined : status });
    if (json) return out.json(page);
    if (page.items.length === 0) return out.line(status === 'all' ? 'No reviews.' : `No ${status} reviews.`);
    out.table([
      ['REVIEW', 'STATUS', 'GOAL', 'OPENED (UTC)', 'ABOUT'],
      ...page.items.map(({ id, status, goal, created_at, items, appeal, question }) => {
        const about = question ? `question: ${question}` : `${counted(items.length, 'doubt')}: ${appeal}`;
        return [id, status, goal, minuteOf(created_at), oneLine(about, 60)];
      }),
    ]);
    if (page.next_cursor) out.line(`\nThere are more: add --cursor ${page.next_cursor}`);
  });
}

/** With no id it goes through the pending reviews, oldest first. At a terminal it takes each ruling too. */
export function showReview(id: string | undefined, options: CommonOptions): Promise<void> {
  if (!id && options.json) throw new SetupError('--json needs a review. `loopgate review list --json` shows them.');
  return interruptible((signal) =>
    withService(options, async (connection) => {
      const client = connection.client.withOptions({ signal });
      const pending = id ? [{ id }] : await allPages((page) => client.listReviews({ ...page, status: 'pending' }));
      if (pending.length === 0) out.line('No pending reviews.');
      for (const one of pending.reverse()) await show(client, await client.getReview(one.id), options, signal);
    }),
  );
}

async function show(
  client: LoopgateClient,
  review: Review,
  options: CommonOptions,
  signal: AbortSignal,
): Promise<void> {
  if (options.json) return out.json(review);
  if (review.status === 'pending' && hasTerminal() && process.stdout.isTTY) {
    const ruling = await askForRuling(review, signal);
    return ruling && rule(client, review.id, ruling, options);
  }
  printReview(out, review);
  if (review.status !== 'pending') return;
  const { approve, reject } = rulingCommands(review.id, options);
  out.line(review.question ? `\nTo answer: ${approve} --note TEXT` : `\nTo approve: ${approve}\nTo reject: ${reject}`);
}

export function ruleOnReview(id: string, approve: boolean, options: CommonOptions & { note?: string }): Promise<void> {
  return withService(options, ({ client }) => rule(client, id, { approve, note: options.note }, options));
}

/** Stays until an approved commit has been judged again, since the service may be this process's own. */
async function rule(client: LoopgateClient, id: string, ruling: Ruling, { json }: CommonOptions): Promise<void> {
  const review = await client.ruleOnReview(id, ruling);
  if (!json) out.line(describeRuling(review));
  const { next_decision } = review;
  const decision = next_decision && (await client.awaitDecision(next_decision, new Printer(process.stderr).progress()));
  if (json) return out.json(review);
  if (decision) {
    out.verdict(decision, 'Judged again, it is ');
    if (decision.verdict !== 'WITNESSED') out.findings(decision);
  }
  const goal = await client.getGoal(review.goal);
  const commit = goal.witnessed_commit ? ` at commit ${shortId(goal.witnessed_commit)}` : '';
  const wayOn = {
    open: ' The agent hears the ruling on its next turn.',
    exhausted: ' It needs more --max-turns to go on.',
    witnessed: goal.list ? ' A run of its list lands it.' : '',
    cancelled: '',
  };
  out.line(indent(`The goal ${goal.id} is ${goal.status}${commit}.${wayOn[goal.status]}`));
}
