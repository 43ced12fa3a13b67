import type { SandboxKind } from '../../schemas/witness.js';

/** A folder of the setup cache that a job may use and change, without the cache itself changing. */
export interface Loan {
  source: string;
  /** An empty folder, relative to the room. */
  path: string;
}

export interface Job {
  /** For `sh -c`, in the checkout. */
  command: string;
  /** The job's own folder. It holds `checkout`, `home` and `tmp`, and is thrown away afterwards. */
  room: string;
  loans: readonly Loan[];
  mounts: readonly string[];
  env: Readonly<Record<string, string>>;
  network: boolean;
  timeoutSeconds: number;
  memoryMegabytes: number;
  signal: AbortSignal;
}

export interface Outcome {
  /** 128 plus the signal's number, where one ended it. */
  exitCode: number;
  /** The limit that it passed, in words that follow "it was stopped". */
  stopped?: string;
  /** Standard output and error. Of a long one, the start and the end. */
  output: string;
}

export interface Sandbox {
  readonly kind: SandboxKind;
  /** Throws a `SetupError` where this sandbox cannot work. */
  check(): Promise<void>;
  /** The path by which a job knows its room. */
  pathOf(room: string): string;
  /** Settles once the job's processes have all ended. Throws on an abort, or a fault of the sandbox itself. */
  run(job: Job): Promise<Outcome>;
}

/** The shell's codes for a program that is missing or cannot be run. */
export function couldNotStart({ exitCode, stopped }: Outcome): boolean {
  return !stopped && (exitCode === 126 || exitCode === 127);
}
