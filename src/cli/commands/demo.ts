import type { Command } from 'commander';

export function registerDemo(program: Command): void {
  program
    .command('demo')
    .description('watch a scripted agent get caught twice, and then appeal; needs no key or network')
    .action(async () => {
      process.exitCode = await (await import('../demo/demo.js')).demo();
    });
}
