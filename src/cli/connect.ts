import { randomBytes } from 'node:crypto';
import { LoopgateClient } from '../client/client.js';
import type { Config } from '../config/schema.js';
import { SetupError } from '../support/errors.js';
import { INSIDE_RUN, setting } from './environment.js';

export interface Connection {
  /** It soon gives up on a service that is out of reach, as a person expects. */
  client: LoopgateClient;
  /** Only for a service that this process started. */
  config?: Config;
}

type Work<T> = (connection: Connection) => Promise<T>;

const IMPATIENT_SECONDS = 3;

/** Reaches the service at LOOPGATE_URL. Where that is not set, starts one for as long as `work` takes. */
export async function withService<T>({ config: file }: { config?: string }, work: Work<T>): Promise<T> {
  const url = setting('LOOPGATE_URL');
  if (url) {
    if (file)
      process.stderr.write(`loopgate: LOOPGATE_URL is set, so that service's config applies and not ${file}.\n`);
    return work({ client: impatientClient(url, setting('LOOPGATE_TOKEN')) });
  }
  if (setting(INSIDE_RUN)) {
    throw new SetupError('This is a turn of `loopgate run`, which judges the work when the agent exits.');
  }
  const { loadConfig } = await import('../config/load.js');
  return withOwnService(await loadConfig({ file }), work);
}

/** A service on a free loopback port. Its only token is made here, and stays in this process's memory. */
export async function withOwnService<T>(config: Config, work: Work<T>): Promise<T> {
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
  const client = impatientClient(await service.listen(), secret);
  try {
    return await work({ client, config });
  } finally {
    await service.close();
  }
}

/** For trying a config out. That is not work, so it stays out of the real store and notifies nobody. */
export function withTrialService<T>(config: Config, work: Work<T>): Promise<T> {
  return withOwnService({ ...config, store: 'memory', notify: [] }, work);
}

/** Links in notifications must outlive this service's passing port, so they lead to where `serve` listens. */
function servedAt({ listen: { host, port } }: Config): string {
  const reachable = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
}

function impatientClient(url: string, token?: string): LoopgateClient {
  return new LoopgateClient({ url, token, retrySeconds: IMPATIENT_SECONDS });
}
