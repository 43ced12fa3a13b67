import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type {} from '@fastify/swagger';
import type { FastifyPluginAsync } from 'fastify';

const BUNDLE = fileURLToPath(new URL('../dashboard/', import.meta.url));

const FILES = {
  '/': 'index.html',
  '/assets/main.js': 'main.js',
  '/assets/main.css': 'main.css',
  '/assets/icon.svg': 'icon.svg',
  '/assets/licenses.txt': 'licenses.txt',
};

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no policy allowed, the browser refuses to parse any string as markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cache-control': 'no-cache',
};

// npm gives every packed file the same date, so a validator made from it would outlive an upgrade.
const NO_VALIDATORS = { etag: false, lastModified: false, cacheControl: false };

/** The page and its assets. They hold no data, so they are public: the page signs in to the API like any client. */
export const dashboardRoutes: FastifyPluginAsync = async (app) => {
  await app.register(fastifyStatic, { root: BUNDLE, serve: false, ...NO_VALIDATORS });
  const options = { config: { access: 'public' as const }, schema: { hide: true } };
  for (const [url, file] of Object.entries(FILES)) {
    app.get(url, options, (_request, reply) => reply.headers(HEADERS).sendFile(file));
  }
};
