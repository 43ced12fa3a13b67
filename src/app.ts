import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import type { FastifyInstance } from 'fastify';
import { type Logger, pino } from 'pino';
import { adjudicateRoutes } from '../routes/adjudicate.js';
import { benchRoutes } from '../routes/bench.js';
import { decisionRoutes } from '../routes/decisions.js';
import { deliveryRoutes } from '../routes/deliveries.js';
import { goalRoutes } from '../routes/goals.js';
import { laneRoutes } from '../routes/lanes.js';
import { listRoutes } from '../routes/lists.js';
import { queueRoutes } from '../routes/queue.js';
import { repoRoutes } from '../routes/repos.js';
import { reviewRoutes } from '../routes/reviews.js';
import { serviceRoutes } from '../routes/service.js';
import { assemble } from './assemble.js';
import { ensureKey } from './config/operator-key.js';
import { resolveConfig } from './config/resolve.js';
import type { Config, ConfigInput } from './config/schema.js';
import { createServer } from './http/server.js';
import { Traffic } from './http/traffic.js';
import { startBackground } from './service/background.js';
import { messageOf, SetupError } from './support/errors.js';
import { isLoopback } from './support/loopback.js';
import type { EmbeddedWitness } from './witnesses/embedded.js';

const API = [
  serviceRoutes,
  adjudicateRoutes,
  goalRoutes,
  listRoutes,
  reviewRoutes,
  laneRoutes,
  decisionRoutes,
  queueRoutes,
  benchRoutes,
  deliveryRoutes,
  repoRoutes,
];

export interface ServiceOptions {
  /** Witnesses by name, for a criterion's `source` or for `kinds`. */
  witnesses?: Record<string, EmbeddedWitness>;
  /** Default: JSON lines on standard output, at the configuration's `log_level`. */
  logger?: Logger;
  /** Whether to serve the dashboard, `/docs` and `/openapi.json`. Without them it starts sooner. Default: true. */
  pages?: boolean;
}

export interface Service {
  /** The operator's key, where the configuration has no tokens. It is kept in the `data_dir`. */
  key?: string;
  /** Starts to take requests, and gives the service's URL. */
  listen(): Promise<string>;
  /** Lets requests finish, for up to 20 seconds, then ends every process and connection that the service opened. */
  close(): Promise<void>;
}

/** Builds the service from a configuration, as written or as `loadConfig` gave it. Paths are relative to the process. */
export async function createService(input: ConfigInput | Config = {}, options: ServiceOptions = {}): Promise<Service> {
  const { file, formerHome, secretVariables: _names, ...written } = input as Partial<Config>;
  const resolved = resolveConfig(written, process.cwd());
  const config = { ...resolved, file, formerHome: formerHome ?? resolved.formerHome };
  if (config.tokens.length === 0 && !isLoopback(config.listen.host)) {
    throw new SetupError(
      `loopgate will not listen on ${config.listen.host} with no tokens configured, since any caller could have code run.`,
    );
  }
  const { pages = true } = options;
  const log = options.logger ?? pino({ level: config.log_level ?? 'info' });
  const closers: (() => Promise<void>)[] = [];
  let closing: Promise<void> | undefined;

  async function closeAll(): Promise<void> {
    for (const close of closers.toReversed())
      await close().catch((error) => log.error({ cause: messageOf(error) }, 'a part did not close'));
  }
  const close = (): Promise<void> => (closing ??= closeAll());
  async function giveUp(error: unknown): Promise<never> {
    await close();
    throw error;
  }

  async function build(): Promise<Service> {
    const { context, metrics } = await assemble(config, options.witnesses ?? {}, log, (closer) => closers.push(closer));
    const traffic = new Traffic();
    const { tokens } = config;
    const key = tokens.length === 0 ? ensureKey(config.data_dir) : undefined;
    const app = await createServer(log, { tokens, key }, traffic, pages);
    for (const routes of API) await app.register(routes, { context, traffic, metrics, key });
    if (pages) await app.register((await import('../routes/dashboard.js')).dashboardRoutes);
    await app.ready();

    async function listen(): Promise<string> {
      // The port comes first: a second service that cannot have it must not take up the first one's work.
      const url = await bind(app, config.listen);
      context.settings.publicUrl ??= url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${hostname()}:`);
      closers.push(() => app.close());
      closers.push(await startBackground(context), () => traffic.drain());
      return url;
    }
    return { key, listen: () => listen().catch(giveUp), close };
  }
  return build().catch(giveUp);
}

async function bind(app: FastifyInstance, { host, port }: Config['listen']): Promise<string> {
  try {
    await app.listen({ host, port, listenTextResolver: (url) => `loopgate is listening on ${url}` });
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    throw new SetupError(
      isTaken
        ? `Port ${port} on ${host} is already in use, so stop what is using it or pass --port.`
        : `loopgate cannot listen on ${host}, port ${port}: ${messageOf(error)}.`,
    );
  }
  return `http://${host.includes(':') ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`;
}
