import { createHash, timingSafeEqual } from 'node:crypto';
import rateLimit, { type FastifyRateLimitStore } from '@fastify/rate-limit';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Caller, Role } from '../../schemas/caller.js';
import type { TokenConfig } from '../../schemas/config.js';
import { requireKey } from '../service/access.js';
import { RequestError } from '../support/errors.js';
import { isLoopback } from '../support/loopback.js';

const DEFAULT_REQUESTS_PER_MINUTE = 12_000;

/** Who may call a route. An agent is further held to its own lanes and repos by the operation itself. */
const ROLES = {
  everyone: ['operator', 'reader', 'agent'],
  watchers: ['operator', 'reader'],
  workers: ['operator', 'agent'],
  operator: ['operator'],
  /** Where there are no tokens, only with the operator's key. */
  keyholder: ['operator'],
} as const satisfies Record<string, readonly Role[]>;

export type Access = keyof typeof ROLES | 'public';

declare module 'fastify' {
  interface FastifyContextConfig {
    access?: Access;
  }
  interface FastifyRequest {
    /** Not set on a public route. */
    caller: Caller;
  }
}

/** What callers are known by. A service has the key only where it has no tokens. */
export interface Credentials {
  tokens: readonly TokenConfig[];
  key?: string;
}

type Identify = (secret: string | undefined) => Caller;

/** Denies by default: a route with no access rule stops the start. */
export async function guardRoutes(app: FastifyInstance, { tokens, key }: Credentials): Promise<void> {
  const identify = key ? byKey(key) : byToken(tokens);
  app.decorateRequest('caller');
  app.addHook('onRoute', ({ method, url, config }) => {
    if (!config?.access) throw new Error(`The route ${method} ${url} has no access rule.`);
  });
  app.addHook('onRequest', (request, _reply, done) => {
    if (key) requireLocalPage(request);
    const { access } = request.routeOptions.config;
    if (access === 'public') return done();
    request.caller = identify(/^Bearer +(\S.*)$/i.exec(request.headers.authorization ?? '')?.[1]);
    if (access === 'keyholder') requireKey(request.caller, 'This');
    // With no rule it is the answer to an unknown route.
    const roles: readonly Role[] = ROLES[access ?? 'everyone'];
    if (roles.includes(request.caller.role)) return done();
    done(
      new RequestError(
        403,
        `A token with the role ${request.caller.role} cannot do this. It takes ${roles.join(' or ')}.`,
      ),
    );
  });
  if (tokens.length > 0) await limitRates(app, tokens);
}

/** Digests have one length, so a comparison takes the same time whatever was sent. */
function hash(secret: string): Buffer {
  return createHash('sha256').update(secret).digest();
}

function byKey(key: string): Identify {
  const digest = hash(key);
  return (secret) => {
    if (secret && !timingSafeEqual(digest, hash(secret))) {
      throw new RequestError(
        401,
        "The Authorization header does not hold this service's key. Run `loopgate token` where the service was started.",
      );
    }
    return { name: 'local', role: 'operator', has_key: Boolean(secret) };
  };
}

function byToken(tokens: readonly TokenConfig[]): Identify {
  const known = tokens.map(({ secret, name, role, lanes, repos }) => ({
    digest: hash(secret),
    caller: { name, role, lanes, repos },
  }));
  return (secret) => {
    if (!secret) throw new RequestError(401, 'Send a token in the header Authorization: Bearer TOKEN.');
    const sent = hash(secret);
    const [match] = known.filter(({ digest }) => timingSafeEqual(digest, sent));
    if (!match) throw new RequestError(401, 'The token in the Authorization header is not known.');
    return match.caller;
  };
}

/** With no tokens, these keep a web page from driving the service, directly or by pointing its own name at loopback. */
function requireLocalPage({ headers: { host = '', origin } }: FastifyRequest): void {
  if (!isLoopback(host.replace(/:\d*$/, ''))) {
    throw new RequestError(
      403,
      'The Host header must be localhost or a loopback address, since no tokens are configured.',
    );
  }
  if (origin !== undefined && origin.toLowerCase() !== `http://${host.toLowerCase()}`) {
    throw new RequestError(403, "The Origin header must be the service's own, since no tokens are configured.");
  }
}

async function limitRates(app: FastifyInstance, tokens: readonly TokenConfig[]): Promise<void> {
  const limits = new Map(tokens.map(({ name, requests_per_minute }) => [name, requests_per_minute]));
  await app.register(rateLimit, {
    timeWindow: 60_000,
    store: RequestCounts,
    allowList: (request) => !request.caller,
    keyGenerator: (request) => request.caller?.name ?? '',
    max: (_request, name) => limits.get(name) ?? DEFAULT_REQUESTS_PER_MINUTE,
    errorResponseBuilder: (_request, { max, ttl }) =>
      new RequestError(
        429,
        `This token is over its limit of ${max} requests a minute.`,
        Math.max(1, Math.ceil(ttl / 1000)),
      ),
  });
}

type Counted = (error: Error | null, result?: { current: number; ttl: number }) => void;

/** Counts each token's requests on a clock that never steps back. The plugin's own store reads the time of day. */
class RequestCounts implements FastifyRateLimitStore {
  private readonly windows = new Map<string, { count: number; endsAt: number }>();

  incr(token: string, done: Counted, windowMs = 0): void {
    const now = performance.now();
    const last = this.windows.get(token);
    const window = last && last.endsAt > now ? last : { count: 0, endsAt: now + windowMs };
    window.count += 1;
    this.windows.set(token, window);
    done(null, { current: window.count, ttl: Math.ceil(window.endsAt - now) });
  }

  child(): RequestCounts {
    return new RequestCounts();
  }
}
