import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import type { FastifyInstance } from 'fastify';
import { Problem } from '../../schemas/common.js';
import { VERSION } from '../support/version.js';
import type { Access } from './access.js';
import { PROBLEM_TYPE } from './problems.js';

const DESCRIPTION =
  'Believes a claim of "done" only on evidence that the agent did not write. An unknown key is a 400, and `null` in an optional field means absent.';

const BEARER = "A secret from `tokens`. Where there are none, the operator's key, which `loopgate token` prints.";

const ERROR_RESPONSE = { description: 'An error.', content: { [PROBLEM_TYPE]: { schema: Problem } } };

/** Call it before any route is added, and before the routes are guarded. */
export async function describeRoutes(app: FastifyInstance, hasKey: boolean): Promise<void> {
  app.addHook('onRoute', (route) => {
    if (route.url.startsWith('/docs')) route.config = { ...route.config, access: 'public' };
  });
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'loopgate', version: VERSION, description: DESCRIPTION },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer', description: BEARER } } },
    },
    transform: ({ schema, url, route }) => ({
      url,
      schema: {
        ...schema,
        ...route.config?.documented,
        security: securityOf(route.config?.access, hasKey),
        response: { ...((route.config?.documented?.response ?? schema?.response) as object), default: ERROR_RESPONSE },
      },
    }),
  });
}

/** The empty requirement says that the key may be left out. */
function securityOf(access: Access | undefined, hasKey: boolean): Record<string, string[]>[] {
  if (access === 'public') return [];
  return hasKey && access !== 'keyholder' ? [{}, { token: [] }] : [{ token: [] }];
}

export async function serveDescription(app: FastifyInstance): Promise<void> {
  app.get('/openapi.json', { config: { access: 'public' }, schema: { hide: true } }, async () => app.swagger());
  await app.register(swaggerUi, { routePrefix: '/docs', theme: { title: 'loopgate API' } });
}

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Parts of the route's schema that are only for the document, since the route checks them itself. */
    documented?: FastifySchema;
  }
}
