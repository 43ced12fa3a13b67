import type { Finding } from '../../../schemas/witness.js';
import type { Session } from '../../execution/session.js';
import type { Doubt } from '../../reviews/doubt.js';
import { idsOf, type Run, ranAsTest, type TestCase } from '../../runners/cases.js';
import type { Layout } from '../../trees/layout.js';
import type { LaterWork } from '../backend.js';
import { weighChangedTests } from './changed-tests.js';
import { type FaultFilter, type OldTests, runOldTests } from './old-tests.js';
import { subjectOf } from './rules/names.js';
import type { Trees } from './trees.js';
import type { LaterTests, Trial } from './trial.js';

/** `LaterWork`, with its commits read. */
export interface LaterTrees {
  ranges: { from: Layout; to: Layout }[];
  /** Where the last range ends. */
  tip: { commit: string; layout: Layout };
  reviewedTests: readonly string[];
}

export async function readLaterWork(
  session: Pick<Session, 'layoutOf'>,
  { ranges, reviewedTests }: LaterWork,
): Promise<LaterTrees | undefined> {
  const read: LaterTrees['ranges'] = [];
  for (const { from, to } of ranges) read.push({ from: await session.layoutOf(from), to: await session.layoutOf(to) });
  const [commit, layout] = [ranges.at(-1)?.to, read.at(-1)?.to];
  return commit && layout ? { ranges: read, tip: { commit, layout }, reviewedTests } : undefined;
}

/** The tests that the other tasks added or turned green, as they left them or as the head has them. They say nothing of this one. */
export async function findLaterTests({ runs }: Trial, { ranges }: LaterTrees, trees: Trees): Promise<LaterTests> {
  const title = "the tests around later tasks' work";
  const passedIn = async (layout: Layout): Promise<Set<string>> =>
    idsOf((await runs.run({ title, layout, lasting: true })).cases, 'passed');
  const headTestsOn = async (base: Layout): Promise<TestCase[]> => {
    const sinceBase = await trees.withLaterBase(base);
    const plan = await sinceBase.newTests('head');
    return (await runs.run({ ...plan, title })).cases;
  };
  const [seen, guessed] = [new Set<string>(), new Set<string>()];
  for (const { from, to } of ranges) {
    const [before, after] = await Promise.all([passedIn(from), passedIn(to)]);
    for (const id of after) if (!before.has(id)) seen.add(id);

    const [without, withIt] = await Promise.all([headTestsOn(from), headTestsOn(to)]);
    const [failed, passed] = [idsOf(without, 'failed'), idsOf(without, 'passed')];
    for (const id of idsOf(withIt, 'passed')) {
      if (failed.has(id)) seen.add(id);
      // A test that is only absent may share its file with one that does not load.
      else if (!passed.has(id) && !before.has(id)) guessed.add(id);
    }
  }
  return { seen, all: new Set([...seen, ...guessed]) };
}

/** Holds the head to the tests as the other tasks left them, since the goal's own base is from before those. */
export async function weighLaterTests(
  trial: Trial,
  { tip, reviewedTests }: LaterTrees,
  { trees, old }: { trees: Trees; old: OldTests },
  head: Run,
  counts: FaultFilter,
): Promise<{ facts: Finding[]; doubts: Doubt[] }> {
  const sinceTip = await trees.withLaterBase(tip.layout);
  const asLeft = await runOldTests(trial, sinceTip, head, counts);
  const { facts, doubts } = await weighChangedTests(trial, sinceTip, asLeft, head);
  // The task is free to change the tests that it added itself, and those that it was sent back for.
  const guarded = subjectsOf([...trial.laterTests.all, ...idsOf(old.reference.cases)]);
  const known = subjectsOf(trial.cases.keys());
  const isGuardedTest = (subject: string): boolean =>
    !reviewedTests.includes(subject) && (guarded.has(subject) || !known.has(subject));
  // A file that no longer loads is reported in the place of its tests.
  const ran = asLeft.settled?.run.cases ?? [];
  const reported = idsOf(ran);
  const unreported = [...idsOf(asLeft.reference.cases, 'passed')].filter((id) => !reported.has(id));
  const hidesGuardedTest = [...subjectsOf(unreported)].some(isGuardedTest);
  const standIns = subjectsOf(hidesGuardedTest ? idsOf(ran.filter((one) => !ranAsTest(one))) : []);
  const isGuarded = ({ subject }: { subject?: string }): boolean =>
    subject === undefined || standIns.has(subject) || isGuardedTest(subject);
  const reworded = <T extends { detail: string }>(one: T): T => ({
    ...one,
    detail: one.detail.replace("With the base's tests and harness", 'As later tasks left the tests'),
  });
  return {
    facts: facts.filter(isGuarded).map(reworded),
    doubts: doubts.filter(isGuarded).map((doubt) => ({ ...reworded(doubt), since: tip.commit })),
  };
}

function subjectsOf(ids: Iterable<string>): Set<string> {
  return new Set([...ids].map(subjectOf));
}
