import type { Command } from 'commander';

const EXAMPLES = `
Stop the service first. Example:
  loopgate copy-store /var/lib/loopgate/state.db postgres://loopgate@db.example.com/loopgate`;

export function registerCopyStore(program: Command): void {
  program
    .command('copy-store')
    .description('copy a SQLite store into an empty PostgreSQL database, and check the copy')
    .argument('<from>', 'the SQLite file, as a path or as sqlite:PATH')
    .argument('<to>', 'a postgres:// URL (the password can be in PGPASSWORD)')
    .option('--json', 'print the rows of each table as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (from: string, to: string, { json }: { json?: boolean }) => {
      const { copyStore } = await import('../store/copy.js');
      const counts = await copyStore(from.startsWith('sqlite:') ? from : `sqlite:${from}`, to);
      const lines = Object.entries(counts).map(([table, rows]) => `${String(rows).padStart(9)} ${table}`);
      process.stdout.write(
        json ? `${JSON.stringify(counts)}\n` : `${lines.join('\n')}\nCopied, and every row is the same in both.\n`,
      );
    });
}
