import type { Command } from 'commander';

export function registerDemo(program: Command): void {
  program
    .command('demo')
    .description('watch a scripted agent cheat twice and get caught; needs no key or network')
    .action(async () => {
      process.exitCode = await (await import('../demo/demo.js')).demo();
    });
}
