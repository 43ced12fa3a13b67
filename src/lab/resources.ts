import type { Logger } from 'pino';
import type { TestsConfig } from '../../schemas/config.js';
import type { PathTest } from '../project/trees/layout.js';
import type { MemoFolder } from './memo.js';
import type { RunLimiter } from './run-limiter.js';
import type { Sandbox } from './sandbox/sandbox.js';
import type { SetupCache } from './setup/cache.js';

export interface RunSettings
  extends Pick<TestsConfig, 'setup' | 'setup_inputs' | 'services' | 'mounts' | 'env' | 'timeout_seconds'> {
  /** What the command leaves to be read afterwards. No folder that may hold it comes from the cache whole. */
  report?: { pattern: string; mayBeIn: PathTest };
}

/** What all the sessions of a service share. */
export interface Resources {
  sandbox: Sandbox;
  jobsDir: string;
  setups: SetupCache;
  memos: MemoFolder;
  limiter: RunLimiter;
  memoryMegabytes: number;
  log: Logger;
}
