import { STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { ConnectionError, FastifyReply, FastifyRequest } from 'fastify';
import type { Problem } from '../../schemas/common.js';
import { StoreUnavailableError } from '../store/database.js';
import { messageOf, RequestError, RetryableError } from '../support/errors.js';
import { oneLine } from '../support/text.js';

export const PROBLEM_TYPE = 'application/problem+json';
const RETRY_AFTER_SECONDS = 2;

function problem(status: number, detail: string, request_id?: string): Problem {
  return { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail, request_id };
}

export function sendProblem(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const { status, message, retryAfterSeconds } = explainError(error, request);
  if (retryAfterSeconds !== undefined) reply.header('retry-after', retryAfterSeconds);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  reply
    .code(status)
    .type(PROBLEM_TYPE)
    .send(JSON.stringify(problem(status, message, request.id)));
}

function explainError(error: unknown, request: FastifyRequest): RequestError {
  if (error instanceof RequestError) return error;
  if (error instanceof RetryableError) return new RequestError(503, error.message, RETRY_AFTER_SECONDS);
  if (error instanceof StoreUnavailableError) {
    request.log.error({ cause: error.message }, 'the store is unavailable');
    return new RequestError(503, 'The store cannot be reached or written. Ask again shortly.', RETRY_AFTER_SECONDS);
  }
  const { code, statusCode = 500 } = error as { code?: string; statusCode?: number };
  if (code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    return new RequestError(
      413,
      `The body is over this route's limit of ${request.routeOptions.bodyLimit / 2 ** 20} MiB.`,
    );
  }
  if (code === 'FST_ERR_CTP_INVALID_MEDIA_TYPE') {
    const wanted = request.routeOptions.schema?.consumes?.[0] ?? 'application/json';
    return new RequestError(415, `This route does not take that Content-Type. Send ${wanted}.`);
  }
  if (statusCode >= 400 && statusCode < 500) return new RequestError(statusCode, oneLine(messageOf(error)));
  if (!request.raw.socket?.destroyed) request.log.error({ err: error }, 'a request failed');
  return new RequestError(500, "loopgate failed. The cause is in the service's log, under this request_id.");
}

export function pathOf(request: FastifyRequest): string {
  return oneLine(request.url.split('?', 1)[0] ?? '');
}

export function refuseUnknownRoute(request: FastifyRequest): never {
  throw new RequestError(404, `There is no route ${request.method} ${pathOf(request)}. /docs lists the routes.`);
}

const CONNECTION_FAULTS: Record<string, [number, string]> = {
  ERR_HTTP_REQUEST_TIMEOUT: [408, 'The request took too long to arrive.'],
  HPE_HEADER_OVERFLOW: [431, 'The URL and headers are over the limit of 16 KiB.'],
};

/** For what never became a request. */
export function refuseConnection(error: ConnectionError, socket: Socket): void {
  const [status, detail] = CONNECTION_FAULTS[error.code] ?? [400, 'The request is not valid HTTP.'];
  const body = JSON.stringify(problem(status, detail));
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nContent-Type: ${PROBLEM_TYPE}\r\nContent-Length: ${body.length}`;
  if (socket.writable) socket.write(`${head}\r\nConnection: close\r\n\r\n${body}`);
  socket.destroy();
}
