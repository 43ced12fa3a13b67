import { RequestError } from '../support/errors.js';
import type { Context } from './context.js';

/**
 * Throws unless the store takes a write and git answers. One repository that git can read is enough: another that is
 * broken gets its own refusals, and must not take the whole service out of a load balancer.
 */
export async function requireReady({ store, repos }: Context): Promise<void> {
  await store.ping();
  for (const { repo } of repos.values()) {
    if (await repo.git.answers()) return;
  }
  throw new RequestError(503, 'git cannot read any of the repositories.', 2);
}
