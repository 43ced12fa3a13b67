import type { Command } from 'commander';
import { examples, SHARED } from './options.js';

export function registerBench(program: Command): void {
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
