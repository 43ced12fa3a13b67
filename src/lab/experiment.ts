import type { Roles } from '../project/roles/roles.js';
import type { Results } from '../project/runners/cases.js';
import type { Layout } from '../project/trees/layout.js';
import { couldNotStart, type JobResult } from './sandbox/sandbox.js';

/** A tree on which to run the lab's command. */
export interface Experiment {
  /** What it is, for a waiting caller: "the tests at the head". */
  title: string;
  layout: Layout;
  /** Variables beside the command's own. */
  env?: Record<string, string>;
  /** Undoes what `setup` does to tests and harness, unless the setup of `base` does the like. */
  guard?: { roles: Roles; base: Layout };
  /** Laid on after `setup`, which has the network and a cache, and so never sees them. */
  extra?: Layout;
  /** The test files that matter. Others may run too, and the exit code says nothing. */
  only?: readonly string[];
  /** Runs that together take about as long as this one should. Its time limit is in proportion to theirs. */
  like?: readonly Experiment[];
  /** It holds none of the agent's source, and every turn of a goal needs it again. */
  lasting?: boolean;
  /** It is the base as it was committed. */
  warmsCache?: boolean;
  /** Has the runner print why a file failed. No verdict rests on such a run. */
  verbose?: boolean;
}

/** What an experiment showed. A check reports no cases. */
export interface Run extends JobResult, Results {
  /** Whose outcome this is. It is `setup` only where that failed. */
  step: 'setup' | 'command';
}

/** The same experiment on a tree that was edited. */
export function variantOf(control: Experiment, layout: Layout): Experiment {
  return { ...control, layout, like: [control] };
}

/** It never came to its work: `setup` failed, or the shell found no program to start. */
export function neverStarted(run: Run): boolean {
  return run.step === 'setup' || (couldNotStart(run) && run.cases.length === 0);
}
