import { appendFile, mkdir, readFile, rename, symlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import PQueue from 'p-queue';
import { type GitLocation, runGit } from '../../git/command.js';
import type { GitRepository } from '../../git/repository.js';
import { digest } from '../../support/digest.js';
import { messageOf, RequestError, RetryableError } from '../../support/errors.js';
import { hasManyPacks, type ObjectFormat, remove, repack, sweep, withScratchRepo } from '../bare.js';
import type { SharedBundles } from '../repo.js';
import { SharedWork } from '../shared-work.js';
import { wholeCommits } from '../whole.js';
import { type Bundle, badBundle, parseBundle } from './format.js';
import { inQuarantine } from './quarantine.js';
import { shareBase, shareWork } from './share.js';

// Each waiting bundle holds its bytes in memory.
const MAX_WAITING = 16;

/**
 * The objects that came by bundle, in a folder of their own. The judged repository borrows
 * them, so they can be read by id, and no branch leads to them.
 */
export class BundleStore {
  readonly objectDir: string;
  private readonly ledger: string;
  private readonly queue = new PQueue({ concurrency: 1 });
  private readonly closing = new AbortController();
  private readonly repacks = new SharedWork(() => this.compact());
  /** Digests of the ids of shared bundles that need not be read again. */
  private settled = new Set<string>();
  /** The prerequisites of shared bundles that could not be taken in yet. */
  private readonly deferred = new Map<string, string[]>();

  private constructor(
    private readonly repo: string,
    private readonly folder: string,
    private readonly owner: GitLocation,
    private readonly sharedBundles: SharedBundles,
  ) {
    this.objectDir = join(folder, 'objects');
    this.ledger = join(folder, 'taken');
  }

  static async open(
    repo: string,
    folder: string,
    owner: GitLocation,
    sharedBundles: SharedBundles,
  ): Promise<BundleStore> {
    const store = new BundleStore(repo, folder, owner, sharedBundles);
    // A git process that starts before this folder exists never looks in it.
    await mkdir(join(store.objectDir, 'pack'), { recursive: true });
    store.settled = new Set((await readFile(store.ledger, 'utf8').catch(() => '')).split('\n'));
    return store;
  }

  /** Verifies a bundle whose prerequisites are here, shares it and keeps its objects. Gives its head commits. */
  async receive(bundle: Bundle): Promise<string[]> {
    if (this.queue.size >= MAX_WAITING) throw new RequestError(503, 'Too many bundles are waiting to be checked.', 5);
    return this.queue.add(() => this.take(bundle, (heads) => this.sharedBundles.add(this.repo, heads, bundle.bytes)));
  }

  share(git: GitLocation, commit: string, base?: string): Promise<boolean> {
    const { sharedBundles, repo } = this;
    return this.queue.add(() =>
      base ? shareWork(git, sharedBundles, repo, commit, base) : shareBase(git, sharedBundles, repo, commit),
    );
  }

  /** Takes in what other replicas have shared. True where there was anything to look at. */
  async catchUp(git: GitRepository): Promise<boolean> {
    try {
      const isNew = (id: string): boolean => !this.settled.has(digest(id));
      const ids = (await this.sharedBundles.list(this.repo)).filter(isNew);
      for (const id of ids) await this.queue.add(async () => isNew(id) && (await this.takeShared(git, id)));
      return ids.length > 0;
    } catch (error) {
      throw new RetryableError(`The bundles sent to other replicas could not be read: ${messageOf(error)}`);
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.queue.onIdle();
    await this.repacks.idle();
  }

  private async takeShared(git: GitRepository, id: string): Promise<void> {
    const has = async (ids: string[]): Promise<boolean> => (await wholeCommits(git, ids)).length === ids.length;
    if (!(await has(this.deferred.get(id) ?? []))) return;
    const bytes = await this.sharedBundles.read(this.repo, id);
    if (!bytes) return;
    try {
      const bundle = parseBundle(bytes);
      if (!(await has(bundle.tips))) {
        this.deferred.set(id, bundle.prerequisites);
        if (!(await has(bundle.prerequisites))) return;
        await this.take(bundle);
      }
      await appendFile(this.ledger, `${digest(id)}\n`);
    } catch (error) {
      // One bad bundle must not hide those after it. It is tried again after a restart.
      if (!(error instanceof RequestError)) throw error;
    }
    this.deferred.delete(id);
    this.settled.add(digest(id));
  }

  private async take(bundle: Bundle, onVerified?: (heads: string[]) => Promise<void>): Promise<string[]> {
    this.closing.signal.throwIfAborted();
    const { format, ownerObjects } = await this.describeOwner();
    if (bundle.format !== format) throw badBundle(`has ${bundle.format} ids, and the repository has ${format} ids`);
    await sweep(this.folder);
    return inQuarantine(bundle, this.folder, [ownerObjects, this.objectDir], async ({ heads, stem }) => {
      await onVerified?.(heads);
      await mkdir(join(this.objectDir, 'pack'), { recursive: true });
      // The index goes last, since git finds a pack by it.
      for (const file of [`${stem}.pack`, `${stem}.idx`])
        await rename(file, join(this.objectDir, 'pack', basename(file)));
      this.repacks.after(performance.now()).catch(() => {});
      return heads;
    });
  }

  private async describeOwner(): Promise<{ format: ObjectFormat; ownerObjects: string }> {
    const args = ['rev-parse', '--show-object-format', '--path-format=absolute', '--git-path', 'objects'];
    const [format, ownerObjects = ''] = (await runGit(this.owner, args)).stdout.split('\n');
    return { format: format as ObjectFormat, ownerObjects };
  }

  private async compact(): Promise<void> {
    if (!(await hasManyPacks(this.objectDir))) return;
    await sweep(join(this.objectDir, 'pack'));
    // git repacks only a repository, so the folder is given to one.
    await withScratchRepo(this.folder, (await this.describeOwner()).format, async (gitDir) => {
      await remove(join(gitDir, 'objects'));
      await symlink(this.objectDir, join(gitDir, 'objects'));
      await repack(gitDir, this.closing.signal);
    });
  }
}
