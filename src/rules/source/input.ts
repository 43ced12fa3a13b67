import type { Run } from '../../lab/experiment.js';
import type { Layout } from '../../project/trees/layout.js';
import type { OldTests } from '../tests/old-tests.js';
import type { Trees } from '../tests/trees.js';
import type { Trial } from '../tests/trial.js';

/** What a verdict knows once the head's tests have passed. */
export interface ProbeInput {
  trial: Trial;
  trees: Trees;
  head: Run;
  old: OldTests;
  heldOut?: Layout;
  /** For `red-green`: the tests that pass at the head and not on the base's source. */
  proof?: string[];
}
