import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openRepo } from '#src/repos/open.js';
import { tempDir } from '../support/repo.js';

export function memorySharedBundles() {
  const stored = [];
  const sharedBundles = {
    stored,
    reads: 0,
    add: async (_repo, bytes) => void stored.push(bytes),
    list: async () => stored.map((_, index) => `b${index}`),
    async read(_repo, id) {
      sharedBundles.reads++;
      return stored[id.slice(1)];
    },
  };
  return sharedBundles;
}

/** The repository as the service opens it. `now(revision)` resolves it for a turn that arrives at that moment. */
export async function open(t, config, { dataDir = tempDir(), sharedBundles = memorySharedBundles() } = {}) {
  const repo = await openRepo('app', config, { dataDir, sharedBundles });
  t.teardown(() => repo.close());
  return { repo, dataDir, sharedBundles, now: (revision) => repo.resolve(revision, performance.now()) };
}

export function filesIn(dir) {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

export function bundleOf(testRepo, ...revisions) {
  const file = join(tempDir(), 'work.bundle');
  testRepo.git('bundle', 'create', file, ...revisions);
  return readFileSync(file);
}
