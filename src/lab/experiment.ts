import type { Results } from '../project/runners/cases.js';
import type { JobResult } from './sandbox/sandbox.js';

/** What an experiment showed. A check reports no cases. */
export interface Run extends JobResult, Results {
  /** Whose outcome this is. It is `setup` only where that failed. */
  step: 'setup' | 'command';
}
