import type { Run } from '../../lab/experiment.js';
import { idsOf } from '../../project/runners/cases.js';
import { applyEdits, type Edit } from '../../project/syntax/code/edits.js';
import { entryOf, type Layout, overlay } from '../../project/trees/layout.js';

/** What became of some passing tests once the source was edited. `unknown`: it did not compile, load or end. */
export type Effect = 'still pass' | 'fail' | 'unknown';

/** The edits go in before `setup`, which may be what compiles them. */
export function withEdits(layout: Layout, edits: readonly Edit[]): Layout {
  const edited = [...applyEdits(edits)].map(([path, text]) => [path, entryOf(text, layout.get(path)?.kind)] as const);
  return overlay(layout, new Map(edited));
}

export function effectOn(tests: readonly string[], { cases }: Run): Effect {
  const failed = idsOf(
    cases.filter(({ kind, file }) => kind === 'test' || file?.isOneTest),
    'failed',
  );
  if (tests.some((id) => failed.has(id))) return 'fail';
  const passed = idsOf(cases, 'passed');
  return tests.length > 0 && tests.every((id) => passed.has(id)) ? 'still pass' : 'unknown';
}
