import { randomUUID } from 'node:crypto';
import Fastify, {
  type FastifyBaseLogger,
  type FastifyInstance,
  type FastifyServerOptions,
  LogController,
} from 'fastify';
import { Strict } from '../../schemas/common.js';
import { type Credentials, guardRoutes } from './access.js';
import { BODY_LIMIT, compileValidator, readJsonBodies } from './bodies.js';
import { refuseConnection, refuseUnknownRoute, sendProblem } from './problems.js';
import type { Traffic } from './traffic.js';

const ARRIVAL_MS = 120_000;
const HEADERS_MS = 15_000;

// Fastify's types know only Ajv's shape of a validator.
const COMPILERS = {
  buildValidator: () => compileValidator,
  // Response schemas are for types and the document. A schema-led serializer would drop what they miss in silence.
  buildSerializer: () => () => (payload: unknown) => JSON.stringify(payload),
} as unknown as NonNullable<FastifyServerOptions['schemaController']>['compilersFactory'];

/** A server with all that every route shares, and no route of the API yet. */
export async function createServer(
  log: FastifyBaseLogger,
  credentials: Credentials,
  traffic: Traffic,
  hasPages: boolean,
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
    // Given here and not set later, so that Fastify never loads its own compilers.
    schemaController: { compilersFactory: COMPILERS },
  });
  app.setErrorHandler(sendProblem);
  app.setNotFoundHandler(refuseUnknownRoute);
  readJsonBodies(app);
  traffic.watch(app);
  const openapi = hasPages ? await import('./openapi.js') : undefined;
  await openapi?.describeRoutes(app, credentials.key !== undefined);
  refuseUnusedQueries(app);
  await guardRoutes(app, credentials);
  await openapi?.serveDescription(app);
  return app;
}

function refuseUnusedQueries(app: FastifyInstance): void {
  app.addHook('onRoute', (route) => {
    if (route.config?.access !== 'public') route.schema = { querystring: Strict({}), ...route.schema };
  });
}
