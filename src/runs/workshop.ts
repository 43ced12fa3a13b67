import { existsSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import type { Logger } from 'pino';
import type { RunsConfig } from '../../schemas/config.js';
import type { SandboxKind } from '../../schemas/witness.js';
import type { Repo } from '../repos/repo.js';
import { Bubblewrap } from '../sandbox/bubblewrap.js';
import { createNoSandbox } from '../sandbox/none.js';
import { makeDataFolder } from '../support/data-folder.js';
import { runsRoot } from './root.js';
import { type Premises, type Recipe, Session } from './session.js';
import { SetupCache } from './setup-cache.js';
import { type Slot, sweepSlots, takeSlot } from './slot.js';

const DEFAULT_MEMORY_MEGABYTES = 4096;
const DEFAULT_CACHE_MEGABYTES = 4096;

export interface WorkshopOptions {
  dataDir: string;
  sandbox: SandboxKind;
  runs?: RunsConfig;
  /** Absolute paths that judged code must not see, even under a mounted folder. */
  hidden: readonly string[];
  log: Logger;
}

/** Where judged code is checked out and run. */
export interface Workshop {
  readonly sandbox: SandboxKind;
  readonly log: Logger;
  /** Throws a `SetupError` that names the cause, where the sandbox cannot run. */
  check(): Promise<void>;
  withSession<T>(repo: Repo, recipe: Recipe, signal: AbortSignal, work: (session: Session) => Promise<T>): Promise<T>;
  /** Ends the runs under way, and removes their checkouts. */
  close(): Promise<void>;
}

/** Until the first run, it writes nothing and needs no sandbox. */
export async function openWorkshop({ dataDir, runs = {}, log, ...options }: WorkshopOptions): Promise<Workshop> {
  const root = runsRoot(dataDir, options.sandbox);
  const sandbox = options.sandbox === 'none' ? createNoSandbox() : new Bubblewrap([dataDir, ...options.hidden]);
  const closing = new AbortController();
  const active = new Set<Promise<unknown>>();
  let slot: Slot | undefined;
  let premises: Promise<Premises> | undefined;
  await sweepSlots(root).catch((err) => log.warn({ err }, 'could not remove old checkouts'));

  async function moveIn(): Promise<Premises> {
    makeDataFolder(dataDir);
    await mkdir(root, { recursive: true });
    slot ??= await takeSlot(await realpath(root));
    const setups = await SetupCache.open(slot.setups, (runs.cache_megabytes ?? DEFAULT_CACHE_MEGABYTES) * 2 ** 20);
    const memoryMegabytes = runs.memory_megabytes ?? DEFAULT_MEMORY_MEGABYTES;
    return { sandbox, rooms: slot.rooms, setups, memoryMegabytes, log };
  }

  const withSession: Workshop['withSession'] = async (repo, recipe, signal, work) => {
    closing.signal.throwIfAborted();
    await sandbox.check();
    // An agent's `git clean -fdx` takes the default data folder, with the slot's lock and caches.
    if (slot && !existsSync(slot.rooms)) {
      slot.abandon();
      [slot, premises] = [undefined, undefined];
    }
    premises ??= moveIn().catch((error) => {
      premises = undefined;
      throw error;
    });
    const session = new Session(await premises, repo, recipe, AbortSignal.any([signal, closing.signal]));
    return work(session).finally(() => session.close());
  };

  return {
    sandbox: sandbox.kind,
    log,
    check: () => sandbox.check(),
    withSession(...args) {
      const working = withSession(...args);
      active.add(working);
      return working.finally(() => active.delete(working));
    },
    async close() {
      closing.abort(new Error('The service is stopping.'));
      await Promise.allSettled(active);
      const held = slot;
      slot = undefined;
      await held?.release();
    },
  };
}
