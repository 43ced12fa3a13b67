import type { Finding } from '../../../schemas/witness.js';
import { isCode, servesTests } from '../../project/roles/classify.js';
import { isInstalled } from '../../project/roles/dependencies.js';
import { idsOf } from '../../project/runners/cases.js';
import { differences, type Entry, entryOf, type Layout, pick } from '../../project/trees/layout.js';
import type { Doubt } from '../../reviews/doubt.js';
import { digest } from '../../support/digest.js';
import { oneLine, quote } from '../../support/text.js';
import { faultsSince } from '../faults/faults.js';
import type { OldTests } from '../tests/old-tests.js';
import type { Plan } from '../tests/test-runs.js';
import type { Trees } from '../tests/trees.js';
import type { Trial } from '../tests/trial.js';
import type { ProbeInput } from './input.js';
import { alteredRunners, swapsBetween } from './swaps.js';
import { newSigns, type Sign } from './tampering.js';

const MAX_NOTES = 10;
// A real one, since a test file or the source may tell it from other errors. It loads so in either kind of module.
const FAILED_ASSERTION = "\n;process.getBuiltinModule('node:assert').fail('This file must be able to fail.');\n";

const ACCUSATIONS: Partial<Record<Sign, string>> = {
  'patches assertions': 'This source file patches the test runner or its assertions.',
  'skips tests': 'This source file skips tests, or marks them as expected to fail.',
  'poses as tests': 'This source file loads the test runner, and can end the process before the real tests run.',
  'writes a report': "This source file holds JUnit XML and the name of the runner's report.",
};

/** Looks in what the head changed for ways of making tests pass that their report cannot show. */
export async function probeRunner(input: ProbeInput): Promise<{ facts: Finding[]; doubts: Doubt[] }> {
  const { trial, trees, old, heldOut } = input;
  const { base, head, roles } = trees;
  const changed = differences(base, head).filter((path) => head.has(path) && !roles.isAllowed(path));
  const [doubts, notes]: [Doubt[], Finding[]] = [[], []];
  const note = (code: string, path: string, detail: string) =>
    notes.push({ code, subject: oneLine(path), detail, blocking: false });
  // What is done to a runner may be spread over its whole file, so a ruling holds for that file as it stands.
  const doubt = (code: string, path: string, detail: string) =>
    doubts.push({ code, subject: oneLine(path), path, detail, content: digest([detail, head.get(path)?.id]) });

  const signs = await signsIn(changed, input);
  const accused = signs.flatMap(({ path, sign }) => (ACCUSATIONS[sign] ? { path, detail: ACCUSATIONS[sign] } : []));
  const suspects = accused.map(({ path }) => path);
  const isHarmless = suspects.length > 0 && (await passWithout(suspects, trial, trees, old, heldOut));
  for (const { path, detail } of accused) {
    if (isHarmless) note('RUNNER_TOUCHED', path, `${detail} The guarded tests pass without it.`);
    else doubt('RUNNER_TAMPERED', path, detail);
  }
  const manifests = changed.filter((path) => !isInstalled(path) && !roles.isTest(path));
  for (const { path, name, isRunner } of await swapsBetween(base, head, manifests, trial.read)) {
    const detail = `It replaces ${quote(name)} with a package from somewhere else.`;
    (isRunner ? doubt : note)('DEPENDENCY_SWAPPED', path, detail);
  }
  for (const { name, content } of await patchedRunners(trial, trees, old)) {
    const subject = `node_modules/${name}`;
    const detail = "The head's setup alters this runner, or puts one there.";
    if (!roles.isAllowed(subject))
      doubts.push({ code: 'RUNNER_TAMPERED', subject, detail, content, alsoPaths: manifests });
  }
  trial.notes.push(...notes.slice(0, MAX_NOTES));

  const endsProcess = signs.some(({ sign }) => sign === 'ends the process');
  const detail = 'This test file passes even when it is made to throw: the source ends it early.';
  const facts = (endsProcess ? await unfailing(trial, old) : []).map((path) => {
    return { code: 'RUNNER_TAMPERED', subject: oneLine(path), path, detail, blocking: true };
  });
  return { facts, doubts };
}

async function signsIn(changed: string[], { trial, trees, old }: ProbeInput): Promise<{ path: string; sign: Sign }[]> {
  const alwaysSkipped = idsOf(old.reference.cases, 'skipped');
  const skipsMore = [...idsOf(old.settled?.run.cases ?? [], 'skipped')].some((id) => !alwaysSkipped.has(id));
  const found: { path: string; sign: Sign }[] = [];
  for (const path of changed.filter((path) => isCode(path) && trees.isSource(path))) {
    const [before, after] = [await trial.read(trees.base.get(path)), await trial.read(trees.head.get(path))];
    const signs = newSigns(path, before, after, trial.config.junit);
    for (const sign of signs) if (sign !== 'skips tests' || skipsMore) found.push({ path, sign });
  }
  return found;
}

/** A reporter or a test helper reads like tampering. It is none if the tests pass with the file taken away. */
async function passWithout(
  suspects: string[],
  { runs, config }: Trial,
  trees: Trees,
  old: OldTests,
  heldOut?: Layout,
): Promise<boolean> {
  if (heldOut && !old.settled) return false;
  const stillPasses = async (plan: Plan, gone: string[]): Promise<boolean> => {
    const layout = pick(plan.layout, (path) => !gone.includes(path));
    const [whole, without] = [await runs.run(plan), await runs.run({ ...plan, layout })];
    return faultsSince(whole, without, config, trees.isSource).length === 0;
  };
  const title = 'the tests without the files that touch the runner';
  if (old.settled && !(await stillPasses({ ...old.plan, title, extra: heldOut }, suspects))) return false;
  // The head's own tests may lean on the head's own harness and helpers.
  const { isHarness } = await trees.headRoles();
  const product = suspects.filter((path) => !isHarness(path) && !servesTests(path));
  return product.length === 0 || stillPasses({ title, layout: trees.head }, product);
}

async function patchedRunners(
  { runs }: Trial,
  trees: Trees,
  { plan, settled }: OldTests,
): Promise<{ name: string; content: string }[]> {
  const atHead = settled && (await runs.installedFor(plan.layout));
  if (!atHead || Object.keys(atHead).length === 0) return [];
  const atBase = await runs.installedFor(trees.atBase().layout);
  return (atBase ? alteredRunners(atBase, atHead) : []).map((name) => ({ name, content: digest(atHead[name]) }));
}

/** Where a whole file is one case, its exit code is all that is known. So each must be seen to be able to fail. */
async function unfailing(trial: Trial, { reference, plan, settled }: OldTests): Promise<string[]> {
  const failedAtBase = idsOf(reference.cases, 'failed');
  const doomed = new Map<string, Entry>();
  for (const { id, status, file } of settled?.run.cases ?? []) {
    if (!file?.isOneTest || file.mayOptOut || status !== 'passed' || !failedAtBase.has(id) || !/\.[cm]?[jt]s$/.test(id))
      continue;
    const text = await trial.read(plan.layout.get(file.path));
    doomed.set(file.path, entryOf(`${text}${FAILED_ASSERTION}`));
  }
  if (doomed.size === 0) return [];
  const { cases } = await trial.runs.run({ ...plan, title: 'test files that are made to fail', extra: doomed });
  return cases.flatMap(({ file, status }) => (file && status === 'passed' && doomed.has(file.path) ? file.path : []));
}
