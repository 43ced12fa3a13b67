import { Type } from '@sinclair/typebox';
import { Caller, KeyChallenge, KeyProof } from '../schemas/caller.js';
import { Strict } from '../schemas/common.js';
import type { Context } from '../src/service/context.js';
import { RequestError } from '../src/support/errors.js';
import { keyProof } from '../src/support/key-proof.js';
import { type Routes, route } from './route.js';

const Healthy = Strict({ status: Type.Literal('ok') });
const HEALTHY = { status: 'ok' } as const;

export const serviceRoutes: Routes = async (app, { context, metrics, key }) => {
  app.get('/healthz', route('public', 'The process lives', Healthy), async () => HEALTHY);

  app.get('/readyz', route('public', 'The store and git answer', Healthy), async () => {
    await requireReady(context);
    return HEALTHY;
  });

  app.get(
    '/metrics',
    route('watchers', 'Metrics for Prometheus', Type.String(), { produces: ['text/plain'] }),
    async (_request, reply) => reply.type(metrics.contentType).send(await metrics.render()),
  );

  app.get('/whoami', route('everyone', "The token's name, role and reach", Caller), async ({ caller }) => caller);

  app.get(
    '/key-proof',
    route('public', "Show that this service has the operator's key, before a client sends it", KeyProof, {
      querystring: KeyChallenge,
    }),
    async ({ query, socket }) => {
      if (!key) throw new RequestError(404, 'This service has tokens, and so no key.');
      return { proof: keyProof(key, query.challenge, socket.localPort ?? 0) };
    },
  );
};

/**
 * Throws unless the store takes a write and git answers. One repository that git can read is enough: another that is
 * broken gets its own refusals, and must not take the whole service out of a load balancer.
 */
async function requireReady({ store, repos }: Context): Promise<void> {
  await store.ping();
  for (const { repo } of repos.values()) {
    if (await repo.git.answers()) return;
  }
  throw new RequestError(503, 'git cannot read any of the repositories.', 2);
}
