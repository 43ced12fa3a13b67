import { idsOf } from '../../project/runners/cases.js';
import { isSame, type Layout, overlay, pick } from '../../project/trees/layout.js';
import { counted } from '../../support/text.js';
import { type Fault, faultsOf } from '../faults/faults.js';
import { REMEDIES } from '../tests/remedies.js';
import type { Trial } from '../tests/trial.js';
import { doubtsAboutHeldOut } from './doubts.js';
import type { Guard } from './files.js';
import { type HeldOutPlace, runWith, withoutDetails } from './run.js';

// The goal's own runs look for these. Here they would only say that the earlier tests are no longer picked up.
const NOT_THE_WORKS = ['NO_TESTS', 'ASSERTIONS_DISARMED'];

/** Holds the work to the held-out tests of earlier tasks. One that passed at the base and fails now is a doubt. */
export function runGuards(trial: Trial, guards: readonly Guard[], place: HeldOutPlace): Promise<void> {
  const base: Layout = place.past?.trees.base ?? new Map();
  // A file that the owner has kept is guarded as a visible test.
  const hidden = guards
    .map((guard) => ({ ...guard, files: pick(guard.files, (path) => !isSame(guard.files.get(path), base.get(path))) }))
    .filter(({ files }) => files.size > 0);
  return withoutDetails(place.log, async () => {
    const results: Result[] = [];
    for (const group of inGroups(hidden)) results.push(...(await runGroup(trial, group, place)));
    const broken = results.reduce((sum, result) => sum + result.broken, 0);
    if (broken > 0) trial.seen.push(`${counted(broken, 'held-out test')} of earlier tasks did not pass.`);
    else if (results.some(({ ran }) => ran)) trial.seen.push("No earlier task's held-out test was broken.");
    if (results.some(({ ran }) => !ran))
      trial.note(
        'GUARDS_NOT_RUN',
        'Some held-out tests of earlier tasks no longer run at the base, so they guard nothing.',
      );
  });
}

interface Result {
  ran: boolean;
  broken: number;
}

/** Tasks share a run unless they use the same path. */
function inGroups(guards: readonly Guard[]): Guard[][] {
  const groups: Guard[][] = [];
  for (const guard of guards) {
    const fits = ({ files, feedback }: Guard): boolean =>
      feedback === guard.feedback && ![...files.keys()].some((path) => guard.files.has(path));
    const group = groups.find((members) => members.every(fits));
    if (group) group.push(guard);
    else groups.push([guard]);
  }
  return groups;
}

async function runGroup(trial: Trial, group: readonly Guard[], place: HeldOutPlace): Promise<Result[]> {
  const files = group.reduce<Layout>((all, guard) => overlay(all, guard.files), new Map());
  const { run, faults, reference, isUnused } = await runWith(trial, files, place);
  const atBase = faultsOf(reference, trial.config);
  const failedWhole = ({ test }: Fault): boolean => trial.cases.get(test ?? '')?.kind !== 'test';
  const loads = !isUnused && !atBase.some(failedWhole);
  // Two tasks' files may not build together, as when both declare the same name.
  if (!loads && group.length > 1) {
    const results: Result[] = [];
    for (const guard of group) results.push(...(await runGroup(trial, [guard], place)));
    return results;
  }
  if (idsOf(reference.cases, 'passed').size === 0) return [{ ran: false, broken: 0 }];
  const broken = faults.filter(
    ({ code, test }) => !NOT_THE_WORKS.includes(code) && !atBase.some((known) => known.test === test),
  );
  const tests = { files, feedback: group[0]?.feedback ?? 'count', isEarlier: true };
  trial.doubt({
    detail: `The tests that you can see pass, but the work breaks ${counted(broken.length, 'held-out test')} of earlier tasks.`,
    doubts: await doubtsAboutHeldOut(trial, tests, broken, run, place.head.plan.layout),
    remedy: REMEDIES.earlierTasks,
  });
  return [{ ran: loads, broken: broken.length }];
}
