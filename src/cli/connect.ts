import { randomBytes } from 'node:crypto';
import type { Checkout } from '../client/checkout.js';
import { LoopgateClient } from '../client/client.js';
import { findRepo } from '../client/share.js';
import type { ClientOptions } from '../client/transport.js';
import type { Config } from '../config/schema.js';
import { SetupError } from '../support/errors.js';
import { INSIDE_RUN, setting } from './environment.js';

export interface Connection {
  /** Makes a client. By default it soon gives up on a service that is out of reach, as a person expects. */
  client(options?: Omit<ClientOptions, 'url' | 'token'>): LoopgateClient;
  /** Only for a service that this process started. */
  config?: Config;
  close(): Promise<void>;
}

const IMPATIENT_SECONDS = 3;

/** Reaches the service at LOOPGATE_URL. Where that is not set, starts one for as long as `work` takes. */
export async function withService<T>(
  options: { config?: string },
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const connection = await connect(options.config);
  try {
    return await work(connection);
  } finally {
    await connection.close();
  }
}

async function connect(file?: string): Promise<Connection> {
  const url = setting('LOOPGATE_URL');
  if (url) {
    if (file)
      process.stderr.write(`loopgate: LOOPGATE_URL is set, so that service's config applies and not ${file}.\n`);
    return { client: clientFactory(url, setting('LOOPGATE_TOKEN')), close: async () => {} };
  }
  if (setting(INSIDE_RUN)) {
    throw new SetupError('This is a turn of `loopgate run`, which judges the work when the agent exits.');
  }
  const { loadConfig } = await import('../config/load.js');
  return startOwnService(await loadConfig({ file, cwd: process.cwd() }));
}

/** A service on a free loopback port. Its only token is made here, and stays in this process's memory. */
export async function startOwnService(config: Config): Promise<Connection> {
  const [{ createService }, { pino }] = await Promise.all([import('../app.js'), import('pino')]);
  const secret = randomBytes(24).toString('base64url');
  const service = await createService(
    {
      ...config,
      public_url: config.public_url ?? servedAt(config),
      listen: { host: '127.0.0.1', port: 0 },
      tokens: [{ name: 'command-line', role: 'operator', secret }],
    },
    { logger: pino({ level: 'error' }, process.stderr), pages: false },
  );
  return { client: clientFactory(await service.listen(), secret), config, close: () => service.close() };
}

/** For trying a config out. That is not work, so it stays out of the real store and notifies nobody. */
export function startTrialService(config: Config): Promise<Connection> {
  return startOwnService({ ...config, store: 'memory', notify: [] });
}

/** Links in notifications must outlive this service's passing port, so they lead to where `serve` listens. */
function servedAt({ listen: { host, port } }: Config): string {
  const reachable = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
}

function clientFactory(url: string, token?: string): Connection['client'] {
  return (options) => new LoopgateClient({ retrySeconds: IMPATIENT_SECONDS, ...options, url, token });
}

/** The configured repository whose path is this checkout, else the one that shares its history. */
export function repoOf(connection: Connection, checkout: Checkout): Promise<string> {
  return findRepo(connection.client(), checkout, connection.config?.repos);
}
