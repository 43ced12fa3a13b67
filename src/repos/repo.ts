import type { RepoConfig } from '../../schemas/config.js';
import type { GitRepository } from '../git/repository.js';
import type { Matcher } from '../support/globs.js';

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
  close(): Promise<void>;
}
