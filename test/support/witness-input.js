import { localSource } from '#src/repos/local.js';
import { Repo } from '#src/repos/repo.js';

/** It has no data folder, so it takes no bundles. */
export async function openLocalRepo(name, config) {
  return new Repo(name, config, await localSource(config.path, config.trunk));
}

/** What the service would hand a backend for this repository's head. */
export async function witnessInputOf(t, testRepo, { config, ...overrides } = {}) {
  const repo = await openLocalRepo('app', { path: testRepo.dir, ...config });
  t.teardown(() => repo.close());
  return {
    repo,
    commit: overrides.commit ?? (await repo.git.resolve('HEAD')),
    role: 'operator',
    allowTestChanges: [],
    askedAt: performance.now(),
    signal: new AbortController().signal,
    report() {},
    ...overrides,
  };
}
