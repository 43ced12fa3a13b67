import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { LoopgateClient } from '../../client/client.js';
import type { Config } from '../../config/schema.js';
import type { HookCall } from './event.js';
import type { Pin } from './session.js';

export const DEFAULT_URL = 'http://127.0.0.1:8787';
const RETRY_SECONDS = 5;
const WAIT_SECONDS = 30;

/** With no `url`, the hook starts a service of its own, from `config` or else from what it finds at `folder`. */
export type ServicePlace = Pick<Pin, 'url' | 'config' | 'configText'> & { token?: string; folder: string };

export async function withHookService<T>(
  { seconds, signal }: HookCall,
  { url, token, config: file, configText, folder }: ServicePlace,
  work: (client: LoopgateClient, ownConfig?: Config) => Promise<T>,
): Promise<T> {
  const limits = { retrySeconds: RETRY_SECONDS, waitSeconds: Math.min(WAIT_SECONDS, seconds / 2), signal };
  if (url) return work(new LoopgateClient({ url, token, ...limits }));
  const [{ loadConfig }, { withOwnService }] = await Promise.all([
    import('../../config/load.js'),
    import('../connect.js'),
  ]);
  // The goal's pinned rules show whether the text that is put back is the same.
  if (file && configText !== undefined && !existsSync(file)) await writeFile(file, configText);
  const config = await loadConfig({ file, cwd: folder });
  return withOwnService(config, ({ client }) => work(client.withOptions(limits), config));
}
