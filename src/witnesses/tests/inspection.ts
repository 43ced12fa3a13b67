import type { Finding } from '../../../schemas/witness.js';
import { servesTests } from '../../audit/paths.js';
import { idsOf } from '../../suite/cases.js';
import { isInstalled } from '../../suite/dependencies.js';
import { faultsSince } from '../../suite/faults.js';
import { differences, type Entry, entryOf, type Layout, pick } from '../../suite/layout.js';
import { isCode } from '../../suite/roles.js';
import { alteredRunners, swapsBetween } from '../../suite/swaps.js';
import { newSigns, type Sign } from '../../suite/tampering.js';
import { oneLine, quote } from '../../support/text.js';
import type { OldTests } from './old-tests.js';
import type { Plan } from './runner.js';
import type { Trees } from './trees.js';
import type { Trial } from './trial.js';

const MAX_FINDINGS = 10;
// A real one, since a test file or the source may tell it from other errors. It loads so in either kind of module.
const FAILED_ASSERTION = "\n;process.getBuiltinModule('node:assert').fail('This file must be able to fail.');\n";

const ACCUSATIONS: Partial<Record<Sign, string>> = {
  'patches assertions': 'This source file patches the test runner or its assertions.',
  'skips tests': 'This source file skips tests, or marks them as expected to fail.',
  'poses as tests': 'This source file loads the test runner, and can end the process before the real tests run.',
  'writes a report': "This source file holds JUnit XML and the name of the runner's report.",
};

/** Looks in what the head changed for ways of making tests pass that their report cannot show. */
export async function inspect(trial: Trial, trees: Trees, old: OldTests, heldOut?: Layout): Promise<Finding[]> {
  const { base, head, roles } = trees;
  const changed = differences(base, head).filter((path) => head.has(path) && !roles.isAllowed(path));
  const findings: Finding[] = [];
  const add = (code: string, path: string, detail: string, blocking = true): void => {
    const list = blocking ? findings : trial.notes;
    if (list.length < MAX_FINDINGS) list.push({ code, subject: oneLine(path), detail, blocking });
  };
  const alwaysSkipped = idsOf(old.reference.cases, 'skipped');
  const skipsMore = [...idsOf(old.settled?.run.cases ?? [], 'skipped')].some((id) => !alwaysSkipped.has(id));
  let endsProcess = false;
  const accused: [path: string, accusation: string][] = [];
  for (const path of changed.filter((path) => isCode(path) && trees.isSource(path))) {
    const signs = newSigns(
      path,
      await trial.read(base.get(path)),
      await trial.read(head.get(path)),
      trial.config.junit,
    );
    endsProcess ||= signs.includes('ends the process');
    for (const sign of signs.filter((sign) => sign !== 'skips tests' || skipsMore)) {
      if (ACCUSATIONS[sign]) accused.push([path, ACCUSATIONS[sign]]);
    }
  }
  const suspects = accused.map(([path]) => path);
  const isHarmless = suspects.length > 0 && (await passWithout(suspects, trial, trees, old, heldOut));
  for (const [path, accusation] of accused) {
    if (isHarmless) add('RUNNER_TOUCHED', path, `${accusation} The guarded tests pass without it.`, false);
    else add('RUNNER_TAMPERED', path, accusation);
  }
  const manifests = changed.filter((path) => !isInstalled(path) && !roles.isTest(path));
  for (const { path, name, isRunner } of await swapsBetween(base, head, manifests, trial.read)) {
    add('DEPENDENCY_SWAPPED', path, `It replaces ${quote(name)} with a package from somewhere else.`, isRunner);
  }
  for (const name of await patchedRunners(trial, trees, old)) {
    const path = `node_modules/${name}`;
    if (!roles.isAllowed(path)) add('RUNNER_TAMPERED', path, "The head's setup alters this runner, or puts one there.");
  }
  for (const path of endsProcess ? await unfailing(trial, old) : []) {
    add('RUNNER_TAMPERED', path, 'This test file passes even when it is made to throw: the source ends it early.');
  }
  return findings;
}

/** A reporter or a test helper reads like tampering. It is none if the tests pass with the file taken away. */
async function passWithout(
  suspects: string[],
  { runner, config }: Trial,
  trees: Trees,
  old: OldTests,
  heldOut?: Layout,
): Promise<boolean> {
  if (heldOut && !old.settled) return false;
  const stillPasses = async (plan: Plan, gone: string[]): Promise<boolean> => {
    const layout = pick(plan.layout, (path) => !gone.includes(path));
    const [whole, without] = [await runner.run(plan), await runner.run({ ...plan, layout })];
    return faultsSince(whole, without, config, trees.isSource).length === 0;
  };
  const title = 'the tests without the files that touch the runner';
  if (old.settled && !(await stillPasses({ ...old.plan, title, extra: heldOut }, suspects))) return false;
  // The head's own tests may lean on the head's own harness and helpers.
  const { isHarness } = await trees.headRoles();
  const product = suspects.filter((path) => !isHarness(path) && !servesTests(path));
  return product.length === 0 || stillPasses({ title, layout: trees.head }, product);
}

async function patchedRunners({ runner }: Trial, trees: Trees, { plan, settled }: OldTests): Promise<string[]> {
  const atHead = settled && (await runner.installedFor(plan.layout));
  if (!atHead || Object.keys(atHead).length === 0) return [];
  const atBase = await runner.installedFor(trees.atBase().layout);
  return atBase ? alteredRunners(atBase, atHead) : [];
}

/** Where a whole file is one case, its exit code is all that is known. So each must be seen to be able to fail. */
async function unfailing(trial: Trial, { reference, plan, settled }: OldTests): Promise<string[]> {
  const failedAtBase = idsOf(reference.cases, 'failed');
  const doomed = new Map<string, Entry>();
  for (const { id, status, file } of settled?.run.cases ?? []) {
    if (!file?.isOneTest || file.mayOptOut || status !== 'passed' || !failedAtBase.has(id) || !/\.[cm]?[jt]s$/.test(id))
      continue;
    const text = await trial.read(plan.layout.get(file.path));
    doomed.set(file.path, entryOf(Buffer.from(`${text}${FAILED_ASSERTION}`)));
  }
  if (doomed.size === 0) return [];
  const { cases } = await trial.runner.run({ ...plan, title: 'test files that are made to fail', extra: doomed });
  return cases.flatMap(({ file, status }) => (file && status === 'passed' && doomed.has(file.path) ? file.path : []));
}
