import type { Run } from '../../lab/experiment.js';
import { idsOf } from '../../project/runners/cases.js';
import { differences, type PathTest } from '../../project/trees/layout.js';
import { counted } from '../../support/text.js';
import { counting } from '../faults/exemptions.js';
import type { Fault } from '../faults/faults.js';
import { lossesSince } from '../faults/losses.js';
import { faultsOfOldTests, type OldTests } from './old-tests.js';
import { Trees } from './trees.js';
import { findingsOf, type Trial } from './trial.js';

/** Names each test that was lost or changed under `allow_test_changes`, by running the base's tests without that leave. */
export async function noteAllowedChanges(
  trial: Trial,
  { trees, old }: { trees: Trees; old: OldTests },
  head: Run,
  isReplaced: PathTest,
): Promise<void> {
  const { base, input, roles } = trees;
  const changed = differences(base, trees.head).filter((path) => roles.isAllowed(path) && !isReplaced(path));
  if (changed.length === 0) return;
  const strict = await Trees.of({ ...input, isAllowed: isReplaced });
  const plan = await strict.oldTests();
  if (differences(plan.layout, old.plan.layout).length === 0) return;
  const [reference, run] = await Promise.all([trial.runs.run(strict.atBase()), trial.runs.run(plan)]);

  const blockers = trial.doubts.length > 0 ? (old.settled?.faults ?? []) : [];
  const told = new Set([...blockers.map(({ test }) => test), ...trial.notes.map(({ subject }) => subject)]);
  const [before, passesAtHead] = [counting(reference.cases, trial.config), idsOf(head.cases, 'passed')];
  // A new name in a test's place may be any test, so here it excuses nothing.
  const known = idsOf(before);
  const lost = lossesSince(
    before,
    head.cases.filter(({ id }) => known.has(id)),
  ).map(({ id }) => id);
  const notes: Fault[] = [
    ...lost.map((test) => ({ code: 'TEST_LOST', test, detail: 'Allowed: it is renamed, skipped or gone.' })),
    ...faultsOfOldTests(trial, strict, reference, run, head)
      .filter(({ test }) => test === undefined || passesAtHead.has(test) || !lost.includes(test))
      .map(({ test, detail }) => ({ code: 'TEST_CHANGED', test, detail: `Allowed. As the base had it: ${detail}` })),
  ].filter(({ test }) => test === undefined || !told.has(test));

  const locations = await trial.locate(
    notes.flatMap(({ test }) => test ?? []),
    base,
  );
  trial.notes.push(
    ...findingsOf(
      notes.map((note) => ({ ...note, ...locations.get(note.test ?? '')?.[0] })),
      false,
    ),
  );
  const count = (code: string): number => notes.filter((note) => note.code === code).length;
  trial.seen.push(
    `Under allow_test_changes, ${counted(changed.length, 'file')} came from the head: ` +
      `${counted(count('TEST_CHANGED'), 'test')} changed, and ${count('TEST_LOST')} lost.`,
  );
}
