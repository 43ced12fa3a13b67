import type { Role } from '../../schemas/caller.js';
import type { HoldoutFeedback, HoldoutTrial } from '../../schemas/holdout.js';
import type { Request } from '../../schemas/turn.js';
import type { SandboxKind, WitnessResult } from '../../schemas/witness.js';
import type { Repo } from '../repos/repo.js';
import type { Doubt } from '../reviews/doubt.js';

/** Where a witness is to look. Every commit is a full id that the service has already resolved. */
export interface WitnessInput {
  repo: Repo;
  commit: string;
  /** Where the work started. Always an ancestor of `commit`, or `commit` itself. */
  base?: string;
  /** `A`, where the request's ref is `A..B`. Only for `commit-audit`, and never together with `base`. */
  rangeStart?: string;
  role: Role;
  allowTestChanges: readonly string[];
  /** The goal's own held-out tests. */
  holdout?: HeldOutFiles;
  /** Those of earlier tasks, which the work must not break. */
  guards?: HeldOutFiles[];
  /** For `repo.resolve`. */
  askedAt: number;
  /** Fires on a timeout or a hang-up. The backend then ends every call and process that it started. */
  signal: AbortSignal;
  /** Tells a waiting caller, who may be the agent, which step is under way. */
  report(progress: string): void;
}

/** Held-out tests by path, and how much the agent may hear of them. */
export interface HeldOutFiles {
  files: Readonly<Record<string, string>>;
  feedback: HoldoutFeedback;
}

export interface Evidence extends WitnessResult {
  /** Set where judged code ran. */
  sandbox?: SandboxKind;
  /** They are not among `findings`. Where there is one, the outcome is `not_yet`, and the service weighs them. */
  doubts?: Doubt[];
  /** Set only where every check was made and nothing but `doubts` stands: the summary once they are all excused. */
  seenBesideDoubts?: string;
  /** How many problems a `command` witness counted. A new lowest count is a lane's progress. */
  problemsLeft?: number;
  /**
   * Keys of tests, the same from turn to turn, by which a lane sees that a failing test was cleared. A test that was
   * deleted, skipped or not reached is never `passing`. They reach no response, so held-out tests belong here too.
   * `failingAtBase` lets a lane's very first claim count a test that it cleared.
   */
  tests?: { failing: string[]; passing: string[]; failingAtBase?: string[] };
  /** How many distinct tests passed in the base's own run, by which a lane's first look sees that one was added. */
  passedAtBase?: number;
}

/** `not_yet` is "I looked, and it is not so". To say "I could not look", throw or answer `refused`. */
export interface Backend {
  look(request: Request, input: WitnessInput): Promise<Evidence>;
  /** Runs `input.holdout` on `input.commit`. */
  tryHoldout?(input: WitnessInput): Promise<HoldoutTrial>;
  /** The gate refuses after this long. Default: 60 seconds. */
  readonly timeoutMs?: number;
  /** It runs judged code, so its turns wait in the run queue. */
  readonly queued?: boolean;
}
