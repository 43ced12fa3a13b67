import { type Command, Option } from 'commander';
import type { CheckOptions } from '../check.js';
import { examples, parseDuration, SHARED } from './options.js';

export function registerCheck(program: Command): void {
  program
    .command('check')
    .summary('claim done for the current checkout')
    .description(
      'Claim done for the current checkout. Exits 0 when witnessed, 1 for not yet, 2 when refused or on an error.',
    )
    .addOption(
      new Option('--goal <id>', 'judge by this goal, as one of its turns (default: $LOOPGATE_GOAL)') //
        .conflicts(['criterion', 'check', 'base']),
    )
    .addOption(SHARED.criterion("what must be true; repeatable (default: the config's criteria, or commit-audit)"))
    .addOption(SHARED.check)
    .option('--base <rev>', 'where the work started')
    .addOption(SHARED.allowTestChanges)
    .option('--lane <id>', 'count this as a cycle of that lane')
    .option('--claim <text>', "what was done; with --snapshot, the temporary commit's subject")
    .addOption(SHARED.snapshot)
    .option('--wait <time>', 'wait so long for a retryable decision, such as pending CI (default: 1m)', parseDuration)
    .addOption(SHARED.config)
    .addOption(SHARED.repo)
    .addOption(SHARED.json('the decision'))
    .addHelpText(
      'after',
      examples(
        'loopgate check',
        'loopgate check --criterion tests-pass --check lint --base origin/main --snapshot',
        'loopgate check --criterion verify:plan=AUTH,phase=AUTH5 --json',
      ),
    )
    .action(async (options: CheckOptions) => {
      process.exitCode = await (await import('../check.js')).check(options);
    });
}
