import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import PQueue from 'p-queue';
import type { GitRepository } from '../git/repository.js';
import type { Role } from '../project/roles/classify.js';
import { languageOf } from '../project/syntax/lexer/languages.js';
import type { ChangeKind } from './change-kinds.js';
import { type Edit, kindsOfEdit, kindsUnread } from './edits.js';

const MAX_INLINE_BYTES = 64 * 1024;
const MAX_FILE_BYTES = 16 * 1024 * 1024;
const WORKER_HEAP_MB = 512;

/** A changed file, with the blob id of each version that exists. */
interface StoredEdit {
  path: string;
  role: Role;
  before?: string;
  after?: string;
}

// One large file at a time in the whole process, which bounds memory however many audits are under way.
const largeFiles = new PQueue({ concurrency: 1 });
let idleWorker: Worker | undefined;

/** What a file's change amounts to. A large file is judged on another thread, so that requests are not held up. */
export async function readEdit(git: GitRepository, stored: StoredEdit, signal?: AbortSignal): Promise<ChangeKind[]> {
  const small = await load(git, stored, MAX_INLINE_BYTES);
  if (small) return kindsOfEdit(small);
  return largeFiles.add(async () => {
    signal?.throwIfAborted();
    const { path, role, after } = stored;
    const large = await load(git, stored, MAX_FILE_BYTES);
    if (large) return judgeInWorker(large, signal);
    return after && role !== 'docs' && languageOf(path) ? ['unread'] : kindsUnread(path, role, !after);
  });
}

async function load(git: GitRepository, stored: StoredEdit, limit: number): Promise<Edit | undefined> {
  const read = (id?: string) => (id ? git.blob(id, limit) : undefined);
  const [before, after] = await Promise.all([read(stored.before), read(stored.after)]);
  return (stored.before && !before) || (stored.after && !after) ? undefined : { ...stored, before, after };
}

async function judgeInWorker(edit: Edit, signal?: AbortSignal): Promise<ChangeKind[]> {
  const worker = idleWorker ?? startWorker();
  idleWorker = undefined;
  try {
    worker.ref();
    worker.postMessage(edit);
    const [kinds] = await once(worker, 'message', { signal });
    worker.unref();
    idleWorker = worker;
    return kinds;
  } catch (error) {
    await worker.terminate();
    if ((error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY') return ['unread'];
    throw error;
  }
}

function startWorker(): Worker {
  const resourceLimits = { maxOldGenerationSizeMb: WORKER_HEAP_MB };
  const worker = new Worker(new URL('./edit-worker.js', import.meta.url), { execArgv: [], resourceLimits });
  // A fault during a job reaches its caller. One between jobs must not end the service.
  return worker.on('error', () => {
    if (idleWorker === worker) idleWorker = undefined;
  });
}
