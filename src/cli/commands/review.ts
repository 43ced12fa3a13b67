import { type Command, Option } from 'commander';
import { examples, SHARED } from './options.js';

const load = (): Promise<typeof import('../review/review.js')> => import('../review/review.js');

export function registerReview(program: Command): void {
  const review = program
    .command('review')
    .description("list, show, approve and reject agents' appeals and questions")
    .addHelpText(
      'after',
      examples(
        'loopgate review show',
        'loopgate review approve ID',
        'loopgate review reject ID --note "The rate is 20, not 25."',
      ),
    );

  const statuses = ['pending', 'approved', 'rejected', 'superseded', 'all'];
  review
    .command('list')
    .description('list reviews, newest first')
    .addOption(new Option('--status <status>', 'only these (default: pending)').choices(statuses))
    .option('--goal <id>', "only this goal's")
    .addOption(SHARED.limit)
    .addOption(SHARED.cursor)
    .action(async (options) => (await load()).listReviews(options));

  review
    .command('show')
    .description("show each doubt's diff and the agent's reason; at a terminal, rule with one key")
    .argument('[id]', 'the review (default: each pending one)')
    .action(async (id, options) => (await load()).showReview(id, options));

  review
    .command('approve')
    .description('approve an appeal, and wait while its commit is judged again; or answer a question')
    .argument('<id>', 'the review')
    .option('--note <text>', 'said to the agent; it answers a question')
    .action(async (id, options) => (await load()).ruleOnReview(id, true, options));

  review
    .command('reject')
    .description('reject an appeal; the agent is told what to undo')
    .argument('<id>', 'the review')
    .option('--note <text>', 'said to the agent')
    .action(async (id, options) => (await load()).ruleOnReview(id, false, options));

  for (const command of review.commands) command.addOption(SHARED.config).addOption(SHARED.json('the answer'));
}
