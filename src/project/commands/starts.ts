import type { Runner } from '../runners/runner.js';
import type { Project } from '../trees/project.js';
import { runnerIn } from './programs.js';
import { trace } from './trace.js';

/** A place where a command starts a runner. */
export interface Start {
  runner: Runner;
  /** From the checkout's root, which is `.`. */
  folder: string;
  args: string[];
}

export async function findStarts(command: string, project: Project): Promise<Start[]> {
  const starts = new Map<string, Start>();
  for (const { runs, folder } of await trace(command, project)) {
    const started = runnerIn(runs);
    if (started) starts.set(JSON.stringify([folder, runs]), { ...started, folder });
  }
  return [...starts.values()];
}
