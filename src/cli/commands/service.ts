import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { type Command, InvalidArgumentError } from 'commander';
import type { TokenOptions } from '../token.js';
import { examples } from './options.js';

interface ServeOptions {
  config?: string;
  host?: string;
  port?: number;
  repo?: string;
  store?: string;
}

const COPY_EXAMPLE = `
Stop the service first. Example:
  loopgate copy-store /var/lib/loopgate/state.db postgres://loopgate@db.example.com/loopgate`;

/** For the operator of a service. */
export function registerServiceCommands(program: Command): void {
  program
    .command('serve')
    .description('run the service until SIGTERM or Ctrl-C')
    .option('--config <file>', 'the configuration (default: loopgate.yaml, if there is one)')
    .option('--host <host>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <number>', 'the port to listen on (default: 8787)', parsePort)
    .option('--repo <dir>', 'the repository to judge (default: the one in this folder)')
    .option('--store <url>', 'memory, sqlite:PATH or postgres://… (default: SQLite under ~/.local/state/loopgate)')
    .addHelpText(
      'after',
      examples(
        'loopgate serve                          serve the repository in this folder',
        'loopgate serve --repo ../app --port 9000',
        'loopgate serve --config /etc/loopgate.yaml',
      ),
    )
    .action(serve);

  program
    .command('token')
    .description("print the operator's key of a service that has no tokens")
    .option('--config <file>', 'the configuration that the service uses (default: loopgate.yaml, if there is one)')
    .option('--link [url]', 'print a link that signs in to the dashboard (default: where the configuration listens)')
    .addHelpText(
      'after',
      examples(
        'loopgate token --link',
        'curl -H "Authorization: Bearer $(loopgate token)" localhost:8787/goals/totals/holdout',
      ),
    )
    .action(async (options: TokenOptions) => (await import('../token.js')).printToken(options));

  program
    .command('copy-store')
    .description('copy a SQLite store into an empty PostgreSQL database, and check the copy')
    .argument('<from>', 'the SQLite file, as a path or as sqlite:PATH')
    .argument('<to>', 'a postgres:// URL (the password can be in PGPASSWORD)')
    .option('--json', 'print the rows of each table as JSON')
    .addHelpText('after', COPY_EXAMPLE)
    .action(async (from: string, to: string, { json }: { json?: boolean }) => {
      const { copyStore } = await import('../../store/copy.js');
      const counts = await copyStore(from.startsWith('sqlite:') ? from : `sqlite:${from}`, to);
      const lines = Object.entries(counts).map(([table, rows]) => `${String(rows).padStart(9)} ${table}`);
      process.stdout.write(
        json ? `${JSON.stringify(counts)}\n` : `${lines.join('\n')}\nCopied, and every row is the same in both.\n`,
      );
    });
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number from 0 to 65535.');
  return Number(text);
}

async function serve(options: ServeOptions): Promise<void> {
  // On a large machine V8 lets garbage grow to several times the live heap before it collects any.
  setFlagsFromString('--heap-growing-percent=20');
  // Listening from the first moment, so that a signal during the start is a clean stop too. A second one ends it at once.
  const stopped = new Promise((stop) => {
    process.once('SIGTERM', stop).once('SIGINT', stop);
  });
  const [{ createService }, { loadConfig }, { announceDashboard }, { pino }] = await Promise.all([
    import('../../app.js'),
    import('../../config/load.js'),
    import('../token.js'),
    import('pino'),
  ]);
  const config = await loadConfig({ file: options.config, repo: options.repo });
  // The judged repository is the agent's to write, so its configuration is read only when it is asked for.
  const passedOver = options.repo && !config.file && join(options.repo, 'loopgate.yaml');
  if (passedOver && existsSync(passedOver)) {
    process.stderr.write(`loopgate: --repo does not read ${passedOver}. To use it, pass --config ${passedOver}.\n`);
  }
  const logger = pino({ level: config.log_level ?? 'info' });
  const service = await createService(
    {
      ...config,
      listen: { host: options.host ?? config.listen.host, port: options.port ?? config.listen.port },
      store: options.store ?? config.store,
    },
    { logger },
  );
  const url = await service.listen();
  if (service.key) announceDashboard(url, service.key, options.config, (line) => logger.info(line));
  await stopped;
  await service.close();
}
