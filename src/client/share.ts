import { realpath } from 'node:fs/promises';
import { SetupError } from '../support/errors.js';
import type { Checkout } from './checkout.js';
import type { LoopgateClient } from './client.js';
import { hasStatus, UnsendableError } from './errors.js';

const RECENT = 40;
const FURTHEST = 20_000;

/** Makes sure that the service has `commit`, by sending what it lacks. `base` is a commit that it is likely to have. */
export async function shareCommit(
  client: LoopgateClient,
  checkout: Checkout,
  { repo, commit, base }: { repo: string; commit: string; base?: string },
): Promise<void> {
  if ((await client.knownCommits(repo, [commit])).length > 0) return;
  const known = await client.knownCommits(repo, await landmarks(checkout, commit, base));
  if (known.includes(commit)) return;
  if (known.length === 0) {
    // A shallow clone cannot show what it shares. The service may still find the commit at its remote.
    if ((await checkout.read(['rev-parse', '--is-shallow-repository'])) === 'true') return;
    // Otherwise a command typed in the wrong folder would upload another project's whole history.
    throw new SetupError(`${checkout.root} shares no commit with the service's repository "${repo}".`);
  }
  await client.sendBundle(repo, await checkout.bundle(commit, known)).catch((error: unknown) => {
    throw hasStatus(error, 413, 422) ? new UnsendableError(`The service refused the commits: ${error.message}`) : error;
  });
}

/** The name under which the service knows this checkout's repository: by its configured path, or by its history. */
export async function findRepo(
  client: LoopgateClient,
  checkout: Checkout,
  configured: Record<string, { path?: string }> = {},
): Promise<string> {
  for (const [name, { path }] of Object.entries(configured)) {
    if (path && (await realpath(path)) === checkout.root) return name;
  }
  const names = (await client.listRepos()).items.map(({ id }) => id);
  if (names.length === 0) throw new SetupError('The service has no repository that this token may use.');
  let related = names;
  if (names.length > 1) {
    const ids = await landmarks(checkout, await checkout.head());
    const shared = await Promise.all(names.map((name) => client.knownCommits(name, ids).catch(() => [])));
    related = names.filter((_, index) => shared[index]?.length);
  }
  const [only] = related;
  if (only && related.length === 1) return only;
  throw new SetupError(`Say with --repo which repository this checkout is: ${names.join(', ')}.`);
}

/** Under 100 commits worth asking about: the latest, ever sparser older ones, and the tips of remote branches. */
async function landmarks(checkout: Checkout, commit: string, base?: string): Promise<string[]> {
  const [history, remotes, localBase] = await Promise.all([
    checkout.read(['rev-list', '--first-parent', `--max-count=${FURTHEST}`, commit, '--']),
    checkout.read(['for-each-ref', '--count=20', '--sort=-committerdate', '--format=%(objectname)', 'refs/remotes']),
    base && checkout.resolve(base),
  ]);
  const line = history.split('\n');
  const chosen = [...line.slice(0, RECENT), line.at(-1), ...remotes.split('\n'), localBase];
  for (let back = RECENT; back < line.length; back = Math.ceil(back * 1.25)) chosen.push(line[back]);
  return [...new Set(chosen)].filter((id): id is string => Boolean(id));
}
