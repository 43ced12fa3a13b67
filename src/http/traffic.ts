import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { RequestError } from '../support/errors.js';
import { BODY_LIMIT } from './bodies.js';
import { pathOf } from './problems.js';

const MAX_LARGE_UPLOADS = 3;
const DRAIN_MS = 20_000;
const LAST_WORDS_MS = 2000;

/** Keeps count of the requests under way: to log them, to bound their memory, and to let them finish at a stop. */
export class Traffic {
  private isDraining = false;
  private underWay = 0;
  private largeUploads = 0;
  private readonly cancellable = new Set<AbortController>();

  watch(app: FastifyInstance): void {
    app.addHook('onRequest', (request, reply, done) => {
      const started = performance.now();
      this.underWay += 1;
      reply.header('x-request-id', request.id);
      reply.raw.on('close', () => {
        this.underWay -= 1;
        logRequest(request, reply, performance.now() - started);
      });
      const isRefused = this.isDraining && request.routeOptions.url !== '/healthz';
      done(isRefused ? stopping() : undefined);
    });
    // After the caller is known, so that a stranger cannot take up the places.
    app.addHook('preParsing', (request, reply, _payload, done) => {
      const size = request.headers['transfer-encoding']
        ? Number.POSITIVE_INFINITY
        : Number(request.headers['content-length'] ?? 0);
      if (size <= BODY_LIMIT || request.routeOptions.bodyLimit <= BODY_LIMIT || reply.raw.closed) return done();
      if (this.largeUploads >= MAX_LARGE_UPLOADS)
        return done(new RequestError(503, 'Too many large uploads are under way.', 2));
      this.largeUploads += 1;
      reply.raw.on('close', () => {
        this.largeUploads -= 1;
      });
      done();
    });
  }

  /** Fires when the caller hangs up, or when a stop can wait no longer. */
  cancellation(reply: FastifyReply): AbortSignal {
    const controller = new AbortController();
    const ended = (): void => {
      this.cancellable.delete(controller);
      if (!reply.raw.writableEnded) controller.abort(new RequestError(499, 'The caller hung up.'));
    };
    this.cancellable.add(controller);
    if (reply.raw.closed) ended();
    else reply.raw.on('close', ended);
    return controller.signal;
  }

  /** Refuses new requests, and gives those under way a limited time to finish. */
  async drain(): Promise<void> {
    this.isDraining = true;
    await this.quiet(DRAIN_MS);
    for (const controller of this.cancellable) controller.abort(stopping());
    await this.quiet(LAST_WORDS_MS);
  }

  private async quiet(limitMs: number): Promise<void> {
    const deadline = performance.now() + limitMs;
    while (this.underWay > 0 && performance.now() < deadline) await sleep(10);
  }
}

function stopping(): RequestError {
  return new RequestError(503, 'The service is stopping. Ask again shortly.', 2);
}

function logRequest(request: FastifyRequest, reply: FastifyReply, ms: number): void {
  const status = reply.raw.writableEnded ? reply.statusCode : 499;
  // Probes and page assets would drown the rest. The query is left out, since people put secrets there.
  const level = request.routeOptions.config.access === 'public' && status < 400 ? 'debug' : 'info';
  request.log[level](
    { method: request.method, path: pathOf(request), status, caller: request.caller?.name, ms: Math.round(ms) },
    'request',
  );
}
