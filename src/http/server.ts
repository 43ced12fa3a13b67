import { randomUUID } from 'node:crypto';
import Fastify, { type FastifyBaseLogger, type FastifyInstance, LogController } from 'fastify';
import type { TokenConfig } from '../../schemas/config.js';
import { guardRoutes } from './access.js';
import { BODY_LIMIT, compileValidator, readJsonBodies } from './bodies.js';
import { describeRoutes, serveDescription } from './openapi.js';
import { refuseConnection, refuseUnknownRoute, sendProblem } from './problems.js';
import type { Traffic } from './traffic.js';

const ARRIVAL_MS = 120_000;
const HEADERS_MS = 15_000;

/** A server with all that every route shares, and no route of the API yet. */
export async function createServer(
  log: FastifyBaseLogger,
  tokens: readonly TokenConfig[],
  traffic: Traffic,
): Promise<FastifyInstance> {
  const app = Fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true, requestIdLogLabel: 'request_id' }),
    genReqId: ({ headers }) => /^[\w.-]{1,100}$/.exec(String(headers['x-request-id'] ?? ''))?.[0] ?? randomUUID(),
    bodyLimit: BODY_LIMIT,
    requestTimeout: ARRIVAL_MS,
    http: { headersTimeout: HEADERS_MS, connectionsCheckingInterval: 5000 },
    forceCloseConnections: true,
    return503OnClosing: false,
    // Long enough for the schema, not the router, to say what is wrong with an id.
    routerOptions: { maxParamLength: 16_384, ignoreTrailingSlash: true },
    frameworkErrors: sendProblem,
    clientErrorHandler: refuseConnection,
  });
  app.setValidatorCompiler(compileValidator);
  // Response schemas are for types and the document. A schema-led serializer would drop what they miss in silence.
  app.setSerializerCompiler(() => (payload) => JSON.stringify(payload));
  app.setErrorHandler(sendProblem);
  app.setNotFoundHandler(refuseUnknownRoute);
  readJsonBodies(app);
  traffic.watch(app);
  await describeRoutes(app);
  await guardRoutes(app, tokens);
  await serveDescription(app);
  return app;
}
