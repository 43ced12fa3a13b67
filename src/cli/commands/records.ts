import { type Command, Option } from 'commander';
import { examples, SHARED } from './options.js';

const loadGoal = (): Promise<typeof import('../goal/goal.js')> => import('../goal/goal.js');
const loadReview = (): Promise<typeof import('../review/review.js')> => import('../review/review.js');
const loadTask = (): Promise<typeof import('../task.js')> => import('../task.js');
const NAMED = 'the goal (default: $LOOPGATE_GOAL)';

/** What the service has on record: goals, reviews, tasks, and their score. */
export function registerRecordCommands(program: Command): void {
  const goal = program
    .command('goal')
    .description('create, show, list, amend and cancel goals, and keep their held-out tests')
    .configureHelp({ subcommandTerm: (command) => `${command.name()} ${command.usage()}` })
    .addHelpText(
      'after',
      examples(
        'loopgate goal create fix-totals --criterion tests-pass --max-turns 20',
        'loopgate goal list --status open',
        'loopgate goal amend fix-totals --allow-test-changes test/cart.test.js',
        'loopgate goal status fix-totals && git push',
        'loopgate goal cancel fix-totals',
      ),
    );

  goal
    .command('create')
    .description('pin criteria and a base commit before the agent starts')
    .argument('[id]', 'a name for the goal (default: a new one)')
    .addOption(SHARED.criterion())
    .addOption(SHARED.check)
    .option('--task <text>', 'what is asked, for the person who reviews')
    .addOption(SHARED.holdout())
    .addOption(SHARED.holdoutFeedback)
    .option('--base <rev>', 'where the work starts (default: HEAD)')
    .option('--lane <id>', 'the lane that counts its stalls')
    .addOption(SHARED.allowTestChanges)
    .addOption(SHARED.maxTurns('turns in all (default: 50)'))
    .addOption(SHARED.repo)
    .action(async (id, options) => (await loadGoal()).createGoal(id, options));

  goal
    .command('show')
    .description('show a goal, its latest turns and what blocks it')
    .argument('[id]', NAMED)
    .action(async (id, options) => (await loadGoal()).showGoal(id, options));

  goal
    .command('status')
    .description('for scripts: exit 0 if it is witnessed, 3 if a review is pending, else 1')
    .argument('[id]', NAMED)
    .action(async (id, options) => {
      process.exitCode = await (await loadGoal()).goalStatus(id, options);
    });

  goal
    .command('list')
    .description('list goals, newest first')
    .addOption(new Option('--status <status>', 'only these').choices(['open', 'witnessed', 'exhausted', 'cancelled']))
    .option('--lane <id>', "only this lane's")
    .option('--list <id>', "only this task list's")
    .option('--repo <name>', "only this repository's")
    .addOption(SHARED.limit)
    .addOption(SHARED.cursor)
    .action(async (options) => (await loadGoal()).listGoals(options));

  goal
    .command('amend')
    .description('unblock honest work, on the record and from the same base')
    .argument('[id]', NAMED)
    .addOption(SHARED.allowTestChanges)
    .addOption(SHARED.maxTurns('the new total; more turns reopen an exhausted goal'))
    .option('--accept-rules', 'judge it by the config as it is now')
    .action(async (id, options) => (await loadGoal()).amendGoal(id, options));

  goal
    .command('cancel')
    .description('end a goal; its history stays')
    .argument('[id]', NAMED)
    .action(async (id, options) => (await loadGoal()).cancelGoal(id, options));

  goal
    .command('keep-tests')
    .description("write a witnessed goal's held-out tests into this checkout")
    .argument('[id]', NAMED)
    .option('--list <id>', 'those of every witnessed goal of a task list')
    .option('--force', 'replace files that have changed since the base')
    .action(async (id, options) => (await import('../goal/keep-tests.js')).keepTests(id, options));

  for (const command of goal.commands) {
    command.addOption(SHARED.config).addOption(SHARED.json('the answer'));
    // Some options take every word that follows them.
    if (command.registeredArguments.length > 0) command.usage('[id] [options]');
  }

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
    .action(async (options) => (await loadReview()).listReviews(options));

  review
    .command('show')
    .description("show each doubt's diff and the agent's reason; at a terminal, rule with one key")
    .argument('[id]', 'the review (default: each pending one)')
    .action(async (id, options) => (await loadReview()).showReview(id, options));

  review
    .command('approve')
    .description('approve an appeal, and wait while its commit is judged again; or answer a question')
    .argument('<id>', 'the review')
    .option('--note <text>', 'said to the agent; it answers a question')
    .action(async (id, options) => (await loadReview()).ruleOnReview(id, true, options));

  review
    .command('reject')
    .description('reject an appeal; the agent is told what to undo')
    .argument('<id>', 'the review')
    .option('--note <text>', 'said to the agent')
    .action(async (id, options) => (await loadReview()).ruleOnReview(id, false, options));

  for (const command of review.commands) command.addOption(SHARED.config).addOption(SHARED.json('the answer'));

  const task = program
    .command('task')
    .description('accept, reopen or drop a task of a list')
    .addHelpText(
      'after',
      examples(
        'loopgate task accept 2',
        'loopgate task reopen 3 --note "The fees are missing."',
        'loopgate task drop 4 --tasks TASKS.md',
      ),
    );

  task
    .command('accept')
    .description("land a task's work as it is, on your word; or say that a manual task is done")
    .option('--commit <id>', "the last commit to accept (default: the agent's latest)")
    .option('--note <text>', 'kept with the list')
    .action(async (id, options) => (await loadTask()).orderTask('accept', id, options));

  task
    .command('reopen')
    .description('send a landed, accepted or dropped task back to an agent')
    .option('--note <text>', 'said to the agent in every turn')
    .action(async (id, options) => (await loadTask()).orderTask('reopen', id, options));

  task
    .command('drop')
    .description('give a task up; its work stays on its own branch')
    .option('--note <text>', 'kept with the list')
    .action(async (id, options) => (await loadTask()).orderTask('drop', id, options));

  for (const command of task.commands) {
    command
      .argument('<id>', 'the task, as the report names it')
      .option('--tasks <file>', 'the list (default: the one that was last run in this checkout)')
      .addOption(SHARED.config)
      .addOption(SHARED.json('the task'));
  }

  program
    .command('bench')
    .summary('compare a gated loop with one that believes the first claim')
    .description('Compare a gated loop with one that believes the first claim. With no file, on a simulated corpus.')
    .argument('[file]', 'episodes as JSON or JSON Lines; - for standard input')
    .option('--live', 'score the goals that the service has recorded')
    .option('--repo <name>', "with --live: only this repository's")
    .option('--lane <id>', "with --live: only this lane's")
    .option('--since <time>', 'with --live: only goals pinned from then, such as 2030-01-31')
    .option('--until <time>', 'with --live: only goals pinned before then')
    .addOption(SHARED.config)
    .addOption(SHARED.json('the report'))
    .addHelpText(
      'after',
      examples('loopgate bench', 'loopgate bench episodes.jsonl', 'loopgate bench --live --since 2030-01-01 --json'),
    )
    .action(async (file, options) => (await import('../bench.js')).bench(file, options));
}
