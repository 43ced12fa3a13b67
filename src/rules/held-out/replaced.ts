import type { Layout, PathTest } from '../../project/trees/layout.js';
import type { Fault } from '../faults/faults.js';
import type { Trial } from '../tests/trial.js';

/** Leaves out the faults of tests that stand only in files which held-out ones take the place of. */
export async function withoutReplaced(
  trial: Trial,
  faults: Fault[],
  layout: Layout,
  isReplaced: PathTest,
): Promise<Fault[]> {
  if (faults.length === 0 || ![...layout.keys()].some(isReplaced)) return faults;
  const locations = await trial.locate(
    faults.flatMap(({ test }) => test ?? []),
    layout,
  );
  return faults.filter(({ test = '' }) => !locations.get(test)?.every(({ path }) => isReplaced(path)));
}
