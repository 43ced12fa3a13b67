import PQueue from 'p-queue';
import type { GitRepository } from '../git/repository.js';
import type { Role } from '../project/roles/classify.js';
import { languageOf } from '../project/syntax/lexer/languages.js';
import { isOutOfMemory, workerPool } from '../support/worker-pool.js';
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
const kindsInWorker = workerPool<Edit, ChangeKind[]>(import.meta.resolve('./edits.js'), 'kindsOfEdit', WORKER_HEAP_MB);

/** What a file's change amounts to. A large file is judged on another thread, so that requests are not held up. */
export async function readEdit(git: GitRepository, stored: StoredEdit, signal?: AbortSignal): Promise<ChangeKind[]> {
  const small = await load(git, stored, MAX_INLINE_BYTES);
  if (small) return kindsOfEdit(small);
  return largeFiles.add(async () => {
    signal?.throwIfAborted();
    const { path, role, after } = stored;
    const large = await load(git, stored, MAX_FILE_BYTES);
    if (large) return kindsInWorker(large, signal).catch(unreadIfOutOfMemory);
    return after && role !== 'docs' && languageOf(path) ? ['unread'] : kindsUnread(path, role, !after);
  });
}

async function load(git: GitRepository, stored: StoredEdit, limit: number): Promise<Edit | undefined> {
  const read = (id?: string) => (id ? git.blob(id, limit) : undefined);
  const [before, after] = await Promise.all([read(stored.before), read(stored.after)]);
  return (stored.before && !before) || (stored.after && !after) ? undefined : { ...stored, before, after };
}

function unreadIfOutOfMemory(error: unknown): ChangeKind[] {
  if (isOutOfMemory(error)) return ['unread'];
  throw error;
}
