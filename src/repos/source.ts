import type { GitRepository } from '../git/repository.js';
import type { Trunk } from './repo.js';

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
