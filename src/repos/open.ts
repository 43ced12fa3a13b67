import { join, resolve } from 'node:path';
import type { RepoConfig } from '../../schemas/config.js';
import { SetupError } from '../support/errors.js';
import { BundleStore } from './bundles/store.js';
import { localSource } from './local.js';
import { Mirror } from './mirror/mirror.js';
import { parseRemote } from './mirror/remote.js';
import { Repo, type SharedBundles, type Source } from './repo.js';

/** Opens a repository by its `path` or `url`. A mirror's first fetch goes on in the background, and may fail. */
export async function openRepo(
  name: string,
  config: RepoConfig,
  { dataDir, sharedBundles }: { dataDir: string; sharedBundles: SharedBundles },
): Promise<Repo> {
  const folder = resolve(dataDir, 'repos', name);
  const source = await openSource(name, config, folder);
  try {
    const bundles = new BundleStore(name, join(folder, 'bundles'), source, sharedBundles);
    await bundles.load();
    return new Repo(name, config, source, bundles);
  } catch (error) {
    await source.close();
    throw error;
  }
}

function openSource(name: string, { path, url, trunk }: RepoConfig, folder: string): Promise<Source> {
  if (url) return Mirror.open(join(folder, 'mirror'), parseRemote(url, `repos.${name}.url`), trunk);
  if (path) return localSource(path, trunk);
  throw new SetupError(`repos.${name} needs a path or a url.`);
}
