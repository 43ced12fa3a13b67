import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import type { Problem } from '../../schemas/common.js';
import { messageOf, SetupError } from '../support/errors.js';
import { oneLine } from '../support/text.js';
import { parseOrSkip } from '../validation/json.js';
import { LoopgateError } from './errors.js';

export interface ClientOptions {
  url: string;
  /** A token's secret, or the operator's key. */
  token?: string;
  /** Further secrets, which are never sent. Like the token, they are kept out of an agent's environment. */
  secrets?: readonly string[];
  /** How long to keep trying a service that cannot be reached. Default: 10. */
  retrySeconds?: number;
  /** How long to wait when told to, by `Retry-After` or by a retryable decision. Default: 60. */
  waitSeconds?: number;
  /** Ends every call of this client. */
  signal?: AbortSignal;
}

export interface Call {
  method: 'GET' | 'PUT' | 'POST' | 'DELETE';
  path: string;
  query?: object;
  json?: unknown;
  bytes?: Uint8Array | string;
  headers?: Record<string, string>;
  /** The service may have to fetch, build or score before it answers. */
  slow?: boolean;
  /** A repeat would count twice, so it is tried again only where the service surely did not act. */
  unrepeatable?: boolean;
}

export interface Answer {
  status: number;
  text: string;
  retryAfterMs?: number;
}

export const DEFAULT_WAIT_SECONDS = 60;
const DEFAULT_RETRY_SECONDS = 10;
const QUICK_ANSWER_MS = 15_000;
const SLOW_ANSWER_MS = 3_600_000;
const BUSY = [429, 503];
const GATEWAY_FAULTS = [502, 504];

/** HTTP with retries. Each try of a call is the same request, so it carries the same Idempotency-Key. */
export class Transport {
  private readonly base: string;

  constructor(private readonly options: ClientOptions) {
    const url = URL.canParse(options.url) ? new URL(options.url) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new SetupError("The service's URL must begin with http:// or https://, as in http://127.0.0.1:8787.");
    }
    if (options.token && !/^[!-~]+$/.test(options.token)) {
      throw new SetupError('The token holds a space or a character that no token has.');
    }
    this.base = url.origin + url.pathname.replace(/\/$/, '');
  }

  async json<T>(call: Call): Promise<T> {
    return this.parse(await this.send(call));
  }

  parse<T>(answer: Answer): T {
    const body = parseOrSkip(answer.text);
    if (body instanceof Object) return body as T;
    throw new LoopgateError(`${this.base} did not answer with JSON. Is it a loopgate service?`, answer);
  }

  /** The first answer that is a success. Throws `LoopgateError` for any other end. */
  async send(call: Call): Promise<Answer> {
    const { retrySeconds = DEFAULT_RETRY_SECONDS, waitSeconds = DEFAULT_WAIT_SECONDS, signal } = this.options;
    const started = Date.now();
    for (let tries = 0; ; tries++) {
      const outcome = await this.attempt(call).catch((cause: unknown) => ({ cause }));
      signal?.throwIfAborted();
      if ('status' in outcome && outcome.status < 300) return outcome;
      const asked = 'status' in outcome ? outcome.retryAfterMs : undefined;
      const pause = Math.max(asked ?? 0, Math.min(100 * 2 ** tries, 5000) * (0.75 + Math.random() / 2));
      const deadline = started + (asked === undefined ? retrySeconds : waitSeconds) * 1000;
      if (!mayRetry(call, outcome) || Date.now() + pause > deadline) throw this.failure(outcome);
      await sleep(pause, undefined, { signal });
    }
  }

  private async attempt(call: Call): Promise<Answer> {
    const { token, signal } = this.options;
    const timeout = call.slow ? SLOW_ANSWER_MS : QUICK_ANSWER_MS;
    const { statusCode, headers, body } = await request(this.base + call.path + queryString(call.query), {
      method: call.method,
      body: call.json === undefined ? call.bytes : JSON.stringify(call.json),
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(call.json !== undefined && { 'content-type': 'application/json' }),
        ...call.headers,
      },
      headersTimeout: timeout,
      bodyTimeout: timeout,
      signal,
    });
    return {
      status: statusCode,
      text: await body.text(),
      retryAfterMs: delayOf(headers['retry-after']?.toString()),
    };
  }

  private failure(outcome: Answer | { cause: unknown }): LoopgateError {
    if ('cause' in outcome) {
      return new LoopgateError(`Cannot reach the service at ${this.base}: ${messageOf(outcome.cause)}.`, outcome);
    }
    const { status, text } = outcome;
    const problem = parseOrSkip(text) as Problem | undefined;
    return typeof problem?.detail === 'string'
      ? new LoopgateError(oneLine(problem.detail, 2000), { status, problem })
      : new LoopgateError(`${this.base} answered with status ${status}.`, { status });
  }
}

function mayRetry({ unrepeatable }: Call, outcome: Answer | { cause: unknown }): boolean {
  if ('cause' in outcome) return !unrepeatable || (outcome.cause as NodeJS.ErrnoException).code === 'ECONNREFUSED';
  return BUSY.includes(outcome.status) || (!unrepeatable && GATEWAY_FAULTS.includes(outcome.status));
}

function queryString(query: object = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

/** `Retry-After` is a number of seconds or a date. */
function delayOf(header?: string): number | undefined {
  if (!header) return undefined;
  const delay = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(delay) ? undefined : Math.max(delay, 0);
}
