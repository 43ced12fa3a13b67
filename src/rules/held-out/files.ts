import type { HoldoutFeedback } from '../../../schemas/holdout.js';
import { layoutOfFolder } from '../../lab/disk.js';
import { entryOf, type Layout, overlay } from '../../project/trees/layout.js';
import { SetupError } from '../../support/errors.js';

/** Held-out tests by path, and how much the agent may hear of them. */
export interface HeldOutFiles {
  files: Readonly<Record<string, string>>;
  feedback: HoldoutFeedback;
}

/** The tests that the agent cannot see. */
export interface HeldOut {
  all: Layout;
  /** A failure of these is a fact. */
  ofRepo: Layout;
  /** A failure of these is a doubt, since their author may be wrong. */
  ofGoal: Layout;
  feedback: HoldoutFeedback;
}

/** An earlier task's held-out tests. */
export interface Guard {
  files: Layout;
  feedback: HoldoutFeedback;
}

export function readGuards(guards: readonly HeldOutFiles[] = []): Guard[] {
  return guards.map(({ files, feedback }) => ({ files: layoutOf(files), feedback }));
}

function layoutOf(files: HeldOutFiles['files']): Layout {
  return new Map(Object.entries(files).map(([path, text]) => [path, entryOf(Buffer.from(text))]));
}

export async function readHeldOut(folder: string | undefined, goal?: HeldOutFiles): Promise<HeldOut | undefined> {
  const ofRepo = folder === undefined ? new Map() : await readFolder(folder);
  const ofGoal = layoutOf(goal?.files ?? {});
  const all = overlay(ofRepo, ofGoal);
  return all.size > 0 ? { all, ofRepo, ofGoal, feedback: goal?.feedback ?? 'count' } : undefined;
}

async function readFolder(folder: string): Promise<Layout> {
  const layout = await layoutOfFolder(folder).catch((error: NodeJS.ErrnoException) => {
    // The system's own message would name a held-out file.
    throw new SetupError(`The folder tests.holdout cannot be read: ${error.code ?? error.message}.`, { cause: error });
  });
  if (layout.size === 0) throw new SetupError('The folder tests.holdout is empty.');
  return layout;
}
