import { idsOf } from '../../project/runners/cases.js';
import { overlay } from '../../project/trees/layout.js';
import type { Doubt } from '../../reviews/doubt.js';
import { steadyPasses } from '../faults/proof.js';
import type { Plan } from '../tests/test-runs.js';
import { Trees } from '../tests/trees.js';
import { type Effect, effectOn, withEdits } from './experiment.js';
import type { ProbeInput } from './input.js';
import { doubtOf, type Suspect } from './suspect.js';

/** More suspects than this are tried together only. */
const MAX_TRIED_APART = 4;
const TITLE = 'the tests without the suspect code';
const SEEN = {
  fail: 'With that switched off, a test fails.',
  unknown: 'With that switched off, the tests did not run, so this rests on reading alone.',
};

/** Makes suspects of one kind harmless. Those that the tests can do without are no doubt. */
export async function decide(suspects: readonly Suspect[], input: ProbeInput): Promise<Doubt[]> {
  const untried = suspects.filter(({ edits }) => edits.length === 0).map((suspect) => doubtOf(suspect));
  const tried = suspects.filter(({ edits }) => edits.length > 0);
  // Together first, since either of two may stand in for the other.
  const together = tried.length > 0 ? await effectOfRemoving(tried, input) : 'still pass';
  if (together === 'still pass') return untried;

  const isFew = tried.length > 1 && tried.length <= MAX_TRIED_APART;
  const apart = isFew ? await Promise.all(tried.map((suspect) => effectOfRemoving([suspect], input))) : [];
  const needed = apart.flatMap((effect, index) =>
    effect === 'still pass' ? [] : doubtOf(tried[index] as Suspect, SEEN[effect]),
  );
  const seen = tried.length > 1 ? SEEN[together].replace('that', 'that and its like') : SEEN[together];
  return [...untried, ...(needed.length > 0 ? needed : tried.map((suspect) => doubtOf(suspect, seen)))];
}

async function effectOfRemoving(suspects: readonly Suspect[], input: ProbeInput): Promise<Effect> {
  const { trial, trees, old, heldOut } = input;
  const edits = suspects.flatMap(({ edits }) => edits);
  const passedAtBase = idsOf(suspects.every(({ onlyNewPasses }) => onlyNewPasses) ? old.reference.cases : [], 'passed');

  async function effectIn(plan: Plan, layout: Plan['layout']): Promise<Effect> {
    const files = suspects.flatMap(({ testFiles }) => testFiles ?? ['']);
    const canNarrow = files.every((path) => plan.layout.has(path) && trial.runs.command.isTestFile(path));
    const narrowed = { ...plan, title: TITLE, only: canNarrow ? [...new Set(files)].sort() : undefined };
    const [control, run] = await Promise.all([trial.runs.run(narrowed), trial.runs.run({ ...narrowed, layout })]);
    const passed = [...steadyPasses(control, trial.flaky, trial.config)];
    const watched = passed.filter((id) => !passedAtBase.has(id));
    return passed.length > 0 && watched.length === 0 ? 'still pass' : effectOn(watched, run);
  }

  const head = withEdits(trees.head, edits);
  const atHead = await effectIn({ title: TITLE, layout: trees.head }, head);
  if (atHead !== 'still pass') return atHead;
  // The test that needs it may be one that the work removed, or a held-out one.
  const extra = suspects.some(({ testFiles }) => !testFiles) ? heldOut : undefined;
  if (!old.settled?.run.cases.some(({ status }) => status === 'passed')) {
    return extra ? effectIn({ title: TITLE, layout: trees.head, extra }, head) : atHead;
  }
  const { files: withOldTestsInside } = await (await Trees.of({ ...trees.input, head })).inlineTestsOfBase();
  return effectIn({ ...old.plan, extra }, overlay(withEdits(old.plan.layout, edits), withOldTestsInside));
}
