import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { GitError } from '../git/command.js';
import type { TreeEntry } from '../git/objects.js';
import type { GitRepository } from '../git/repository.js';
import { type Change, changesBetween } from '../git/trees.js';
import { hidesTest, isLockfile, type Role, roleOf } from '../project/roles/classify.js';
import { lexerLanguageOf } from '../project/syntax/lexer/languages.js';
import { grammarOf, MAX_PARSED_CHARACTERS } from '../project/syntax/parse.js';
import { tokensOf } from '../project/syntax/tokens.js';
import type { Repo } from '../repos/repo.js';
import { isOutOfMemory, workerPool } from '../support/worker-pool.js';
import type { ChangeKind, Diff, Sighting } from './change-kinds.js';
import { type Edit, kindsOfEdit, kindsUnread } from './edits.js';

interface ChangedFile extends Change {
  role: Role | 'bookkeeping';
  /** Known once the file is read, or at once where its path settles it. */
  kinds?: ChangeKind[];
}

const MAX_FILES_READ = 20_000;
const MAX_PATH_LENGTH = 4096;
const PATHS_PER_TURN = 200;
const EMPTY_BLOB = /^(e69de29bb2d1d6434b8b29ae775ad8c2e48c5391|473a0f4c3be8a93681a267e3b1e9a7dc)/;

const MAX_INLINE_BYTES = 64 * 1024;
const MAX_FILE_BYTES = 16 * 1024 * 1024;
const WORKER_HEAP_MB = 512;

// One large file at a time in the whole process, which bounds memory however many audits are under way.
const largeFiles = new PQueue({ concurrency: 1 });
const kindsInWorker = workerPool<Edit, ChangeKind[]>(import.meta.resolve('./edits.js'), 'kindsOfEdit', WORKER_HEAP_MB);

/** The diffs of one audit, which share its limit on files read. */
export class Diffs {
  private filesRead = 0;
  private readonly edits = new LRUCache<string, ChangeKind[]>({ max: 200 });

  constructor(
    private readonly repo: Repo,
    private readonly signal: AbortSignal,
  ) {}

  /** An undefined tree is empty. */
  async between(fromTree: string | undefined, toTree: string): Promise<Diff> {
    this.signal.throwIfAborted();
    const files = await this.place(await changesBetween(this.repo.git, fromTree, toTree));
    const found = new Map<ChangeKind, Sighting>();
    const seen: Sighting[] = [];
    const unread = new Set(files);

    const idle = new Set<ChangedFile>();
    const note = (path: string, kind: ChangeKind): void => {
      seen.push({ path, kind });
      if (!found.has(kind)) found.set(kind, { path, kind });
    };

    const first = (wanted: readonly ChangeKind[]) => wanted.map((kind) => found.get(kind)).find(Boolean);
    const readUntil = async (wanted: readonly ChangeKind[], candidates: Iterable<ChangedFile>) => {
      for (const file of candidates) {
        if (first(wanted)) return;
        unread.delete(file);
        const kinds = file.kinds ?? (await this.read(file));
        if (kinds[0] === 'comments' || kinds[0] === 'blank') idle.add(Object.assign(file, { kinds }));
        else for (const kind of kinds) note(file.path, kind);
      }
    };
    // The lexer is quick and can be wrong. The grammar is asked only where nothing else settles a question.
    const confirm = async (): Promise<void> => {
      for (const file of idle) {
        idle.delete(file);
        for (const kind of await this.confirmed(file)) note(file.path, kind);
      }
    };
    return {
      async find(wanted) {
        const likelyRole = wanted[0] === 'tests' || wanted[0] === 'docs' ? wanted[0] : 'source';
        const likely = first(wanted) ? [] : [...unread].filter(({ role }) => role === likelyRole);
        await readUntil(wanted, likely);
        await readUntil(wanted, unread);
        if (!first(wanted)) await confirm();
        return first(wanted);
      },
      async all() {
        await readUntil([], unread);
        await confirm();
        return seen;
      },
    };
  }

  private async place(changes: Change[]): Promise<ChangedFile[]> {
    const files: ChangedFile[] = [];
    const removed = new Map<string, ChangedFile>();
    for (const change of changes) {
      if (change.path.length > MAX_PATH_LENGTH)
        throw new GitError(`A path is over the limit of ${MAX_PATH_LENGTH} characters.`);
      const role = this.repo.isBookkeeping(change.path) ? 'bookkeeping' : roleOf(change.path);
      const file: ChangedFile = { ...change, role };
      if (file.before && !file.after && !EMPTY_BLOB.test(file.before.id)) removed.set(file.before.id, file);
      if (files.push(file) % PATHS_PER_TURN === 0) await nextTurn(undefined, { signal: this.signal });
    }
    for (const file of files) {
      const origin = file.after && !file.before ? removed.get(file.after.id) : undefined;
      if (origin) file.kinds = origin.kinds = kindsOfRename(origin, file);
    }
    // A lock file is slow to read, and seldom the only change.
    return files.sort((a, b) => Number(isLockfile(a.path)) - Number(isLockfile(b.path)));
  }

  /** A change that reads as comments or blank space is so, unless the file's grammar shows otherwise. */
  private async confirmed({ path, role, before, after, kinds = [] }: ChangedFile): Promise<ChangeKind[]> {
    if (role === 'bookkeeping' || !before || !after || !grammarOf(path)) return kinds;
    this.signal.throwIfAborted();
    const tokensIn = async ({ id }: TreeEntry): Promise<string | undefined> => {
      const bytes = await this.repo.git.blob(id, MAX_PARSED_CHARACTERS);
      return bytes && tokensOf(path, new TextDecoder().decode(bytes));
    };
    const [was, is] = [await tokensIn(before), await tokensIn(after)];
    if (was === undefined || is === undefined || was === is) return kinds;
    return role === 'source' ? ['code'] : kindsUnread(path, role, false);
  }

  private async read({ path, role, before, after }: ChangedFile): Promise<ChangeKind[]> {
    if (role === 'bookkeeping') return [role];
    const changesMode = before && after && before.kind !== after.kind;
    if (changesMode || !isFile(before) || !isFile(after)) return kindsUnread(path, role, !after);

    // A range's net diff mostly repeats the edits of its commits.
    const key = `${before?.id} ${after?.id} ${path}`;
    const known = this.edits.get(key);
    if (known) return known;
    this.signal.throwIfAborted();
    if (++this.filesRead > MAX_FILES_READ) {
      throw new GitError(
        `The audit read ${MAX_FILES_READ} files, which is the limit, and is not settled. Use a later base.`,
      );
    }
    const kinds = await readEdit(this.repo.git, { path, before, after }, role, this.signal);
    this.edits.set(key, kinds);
    return kinds;
  }
}

/** Moving a file is work of the file's own kind. Moving notes does not turn them into source. */
function kindsOfRename(from: ChangedFile, to: ChangedFile): ChangeKind[] {
  if (from.role === 'bookkeeping') return [from.role];
  if (from.role === 'tests' && hidesTest(from.path, to.path)) return ['skip'];
  return kindsUnread(to.path, from.role === 'source' && to.role === 'tests' ? 'tests' : from.role, false);
}

function isFile(entry?: TreeEntry): boolean {
  return !entry || entry.kind === 'file' || entry.kind === 'executable';
}

/** What a file's change amounts to. A large file is judged on another thread, so that requests are not held up. */
async function readEdit(git: GitRepository, change: Change, role: Role, signal: AbortSignal): Promise<ChangeKind[]> {
  const { path } = change;
  async function load(limit: number): Promise<Edit | undefined> {
    const read = (entry?: TreeEntry) => entry && git.blob(entry.id, limit);
    const [before, after] = await Promise.all([read(change.before), read(change.after)]);
    return (change.before && !before) || (change.after && !after) ? undefined : { path, role, before, after };
  }
  const small = await load(MAX_INLINE_BYTES);
  if (small) return kindsOfEdit(small);
  return largeFiles.add(async () => {
    signal.throwIfAborted();
    const large = await load(MAX_FILE_BYTES);
    if (large) return kindsInWorker(large, signal).catch(unreadIfOutOfMemory);
    return change.after && role !== 'docs' && lexerLanguageOf(path)
      ? ['unread']
      : kindsUnread(path, role, !change.after);
  });
}

function unreadIfOutOfMemory(error: unknown): ChangeKind[] {
  if (isOutOfMemory(error)) return ['unread'];
  throw error;
}
