import type { Role } from '../../schemas/caller.js';
import type { Request } from '../../schemas/turn.js';
import type { SandboxKind, WitnessResult } from '../../schemas/witness.js';
import type { Repo } from '../repos/repo.js';

/** Where a witness is to look. Every commit is a full id that the service has already resolved. */
export interface Scene {
  repo: Repo;
  commit: string;
  /** Where the work started. Always an ancestor of `commit`, or `commit` itself. */
  base?: string;
  /** `A`, where the request's ref is `A..B`. Only for `commit-audit`, and never together with `base`. */
  rangeStart?: string;
  role: Role;
  allowTestChanges: readonly string[];
  /** For `repo.resolve`. */
  askedAt: number;
  /** Fires on a timeout or a hang-up. The backend then ends every call and process that it started. */
  signal: AbortSignal;
  /** Tells a waiting caller, who may be the agent, which step is under way. */
  report(progress: string): void;
}

export interface Evidence extends WitnessResult {
  /** Set where judged code ran. */
  sandbox?: SandboxKind;
  /**
   * Keys of tests, the same from turn to turn, by which a lane sees that a failing test was cleared. A test that was
   * deleted, skipped or not reached is never `passing`. They reach no response, so held-out tests belong here too.
   * `failingAtBase` lets a lane's very first claim count a test that it cleared.
   */
  tests?: { failing: string[]; passing: string[]; failingAtBase?: string[] };
}

/** `not_yet` is "I looked, and it is not so". To say "I could not look", throw or answer `refused`. */
export interface Backend {
  look(request: Request, scene: Scene): Promise<Evidence>;
  /** The gate refuses after this long. Default: 60 seconds. */
  readonly timeoutMs?: number;
  /** It runs judged code, so its turns wait in the run queue. */
  readonly queued?: boolean;
}
