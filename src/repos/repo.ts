import type { RepoConfig } from '../../schemas/config.js';
import type { GitRepository } from '../git/repository.js';
import type { Matcher } from '../support/globs.js';

/** The branch on which work counts as shipped. */
export interface Trunk {
  name: string;
  commit: string;
}

/** A configured repository: a local one, or the mirror of a remote. */
export interface Repo {
  readonly name: string;
  /** With absolute paths. */
  readonly config: RepoConfig;
  readonly git: GitRepository;
  /** Files that track work and are never evidence of it. */
  readonly isBookkeeping: Matcher;
  /**
   * The commit that a revision names, as of a moment no earlier than `askedAt` (from `performance.now()`).
   * Throws `UnknownRevisionError` where there is none, and `RetryableError` where a fetch failed.
   */
  resolve(revision: string, askedAt: number): Promise<string>;
  /** The configured trunk, or else the default branch. It is as fresh as `resolve`, and throws like it. */
  trunk(askedAt: number): Promise<Trunk>;
  /**
   * Those of the commit ids that are here with all their files and history, in the order given. A `RequestError` 503
   * where that cannot be told yet: the store is down, or a mirror awaits its first fetch.
   */
  known(ids: string[]): Promise<string[]>;
  /** Takes in a git bundle and gives its head commits. A bad one is a `RequestError` 422, and leaves nothing behind. */
  receiveBundle(bytes: Buffer): Promise<string[]>;
  /**
   * Leaves a commit for other replicas, as a bundle: with its recent history, or with that since a `base` which was
   * shared. False where it cannot be bundled, as when it is too large.
   */
  share(commit: string, base?: string): Promise<boolean>;
  close(): Promise<void>;
}

/** Where replicas leave bundles for each other. */
export interface SharedBundles {
  /** Durable once it resolves. The same bytes may come again. With no `id`, it is made from them. */
  add(repo: string, heads: string[], bytes: Buffer, id?: string): Promise<void>;
  /** Bundle ids, oldest first. An id is never used again for other commits. */
  list(repo: string): Promise<string[]>;
  read(repo: string, id: string): Promise<Buffer | undefined>;
}

/** Where a repository's branches come from: the part in which a local repository and a mirror differ. */
export interface Source {
  readonly gitDir: string;
  /** Brings `gitDir` up to date, and gives a word that changes when git must be started anew. Throws where it is gone. */
  locate?: () => string;
  /** Called when `gitDir` has been replaced, so that a process that reads it can be started anew. */
  onRebuilt?: () => void;
  /**
   * Brings the branches up to a moment no earlier than `askedAt`. Throws `RetryableError` where that failed, or is
   * not done after `patienceMs`.
   */
  refresh(askedAt: number, patienceMs?: number): Promise<void>;
  /** The commit that a revision names now. Throws `UnknownRevisionError` where there is none. */
  resolve(git: GitRepository, revision: string): Promise<string>;
  trunk(): Promise<Trunk>;
  close(): Promise<void>;
}
