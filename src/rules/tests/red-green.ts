import type { Run } from '../../lab/experiment.js';
import { lastWords } from '../../lab/output.js';
import { idsOf } from '../../project/runners/cases.js';
import { ownName } from '../../project/runners/names.js';
import { holdsTests } from '../../project/runners/test-files.js';
import { inlineTestsIn } from '../../project/trees/carry-inline-tests.js';
import { differences } from '../../project/trees/layout.js';
import type { Doubt } from '../../reviews/doubt.js';
import { digest } from '../../support/digest.js';
import { oneLine } from '../../support/text.js';
import { proofOf, steadyPasses } from '../faults/proof.js';
import { REMEDIES } from './remedies.js';
import type { Plan } from './test-runs.js';
import type { Trees } from './trees.js';
import type { Rejection, Trial } from './trial.js';

interface Search {
  trial: Trial;
  trees: Trees;
  head: Run;
  base: Run;
}

/** Makes the short runs that are likely to hold the proof, and says which tests they point to. No verdict rests on it. */
export async function likelyProof({ runs, flaky, config }: Trial, trees: Trees): Promise<string[]> {
  const only = await changedTestFiles(trees);
  if (only.length === 0) return [];
  const plans = [{ ...(await trees.newTests('head')), only }, controlOf(trees, only)];
  const [red, green] = await Promise.all(plans.map((plan) => runs.startAhead(plan)));
  return (red && green && proofOf(green, red, flaky, config)?.tests) ?? [];
}

/** The tests that pass at the head and not on the base's source, or why there are none. */
export async function findProof(trial: Trial, trees: Trees, head: Run, base: Run): Promise<string[] | Rejection> {
  const search = { trial, trees, head, base };
  const plan = await trees.newTests('head');
  const only = await changedTestFiles(trees);
  const red = await trial.runs.run({ ...plan, only });
  // A setup that fails for the network's sake says nothing of the source. One that fails to compile names a file.
  if (red.step === 'setup' && base.step !== 'setup' && (red.stopped || trees.showsNoRunner(red, plan))) {
    return rejection(`The setup command failed on the base's source, so no test was seen to fail. ${lastWords(red)}`);
  }
  const ways = [
    () => (only.length > 0 ? provenBy(search, { ...plan, only }) : []),
    () => provenBy(search, plan),
    () => testsInsideNewCode(search, plan),
    () => provenByHelpers(search),
  ];
  for (const way of ways) {
    const tests = await way();
    if (tests.length > 0) return newestOf(tests, base);
  }
  const flakiness = trial.flaky.size > 0 ? ' A flaky test is no proof.' : '';
  return rejection(`Every test that passes at the head also passes on the base's source.${flakiness}`);
}

async function provenBy({ trial, trees, head, base }: Search, plan: Plan): Promise<string[]> {
  const { runs, config, flaky } = trial;
  const red = await runs.run(plan);
  // Leaving other files out may itself break a test, so the same files must pass with the change.
  const green = plan.only ? await runs.run(controlOf(trees, plan.only)) : head;
  const proof = proofOf(green, red, flaky, config);
  const [passesAtHead, passedAtBase] = [idsOf(head.cases, 'passed'), idsOf(base.cases, 'passed')];
  // A run that was stopped reports nothing, and a test that passed at the base is not what held it up.
  let tests = (proof?.tests ?? []).filter((id) => passesAtHead.has(id) && !(red.stopped && passedAtBase.has(id)));
  const notPassedIn = (run: Run): string[] => {
    const passed = idsOf(run.cases, 'passed');
    return tests.filter((id) => !passed.has(id));
  };
  if (proof?.byAbsence && tests.length > 0) {
    // A harness can be written to run nothing on the old source. Where it is unchanged, this is the same run.
    const onOldHarness = await trees.newTests('base');
    if (differences(onOldHarness.layout, plan.layout).some((path) => !trees.helpers.includes(path))) {
      tests = notPassedIn(await runs.run({ ...onOldHarness, only: plan.only }));
    }
  }
  const isBaseItself = differences(plan.layout, trees.atBase().layout).length === 0;
  if (tests.length > 0 && (red.stopped || isBaseItself || tests.every((id) => passedAtBase.has(id)))) {
    // A limit can be passed by chance. So can an old test fail, where the work brought no new one.
    const steady = notPassedIn(await runs.run(plan, 2));
    const byChance = tests.filter((id) => !steady.includes(id));
    trial.noteFlaky(byChance.map((test) => ({ code: 'TEST_FAILED', test, detail: "That was on the base's source." })));
    tests = steady;
  }
  return tests;
}

/** A test inside a new module or function cannot be carried to the base, where there is nothing for it to pass on. */
async function testsInsideNewCode({ trial, trees, head, base }: Search, plan: Plan): Promise<string[]> {
  const holders: string[] = [];
  for (const path of differences(trees.base, trees.head).filter(trees.isSource)) {
    const count = async (from: Plan['layout']): Promise<number> =>
      (await inlineTestsIn(path, await trial.read(from.get(path)))).length;
    if ((await count(trees.head)) > (await count(plan.layout))) holders.push(path);
  }
  if (holders.length === 0) return [];
  const earlier = [...base.cases, ...(await trial.runs.run(plan)).cases];
  const [known, passing] = [new Set(earlier.map(ownName)), steadyPasses(head, trial.flaky, trial.config)];
  const fresh = idsOf(head.cases.filter((one) => passing.has(one.id) && !known.has(ownName(one))));
  const locations = await trial.locate(fresh, trees.head);
  return [...fresh].filter((id) => locations.get(id)?.some(({ path }) => holders.includes(path)) ?? true);
}

/** A file that only tests load may be the product after all. Only a person can tell. */
async function provenByHelpers(search: Search): Promise<string[]> {
  const { trial, trees } = search;
  const detail = 'The proof fails only without the change to this file, which only tests load.';
  const doubt = doubtOnFiles(trees, trees.helpers, detail);
  if (!doubt) return [];
  const tests = await provenBy(search, await trees.newTests('head', 'base'));
  if (tests.length > 0)
    trial.doubt({ detail: 'The proof rests on no change to the source.', doubts: [doubt], remedy: REMEDIES.noProof });
  return tests;
}

/** A doubt about the proof, whose ruling holds while these files stay as they are. */
function doubtOnFiles({ head }: Trees, files: readonly string[], detail: string): Doubt | undefined {
  const [path, ...alsoPaths] = files;
  if (path === undefined) return undefined;
  const content = digest(files.map((file) => head.get(file)?.id));
  return { code: 'HOLLOW_PROOF', subject: oneLine(path), path, alsoPaths, detail, content };
}

/** Where a build fails, every test is absent. The new ones are then the proof. */
function newestOf(tests: string[], base: Run): string[] {
  const passedAtBase = idsOf(base.cases, 'passed');
  const fresh = tests.filter((id) => !passedAtBase.has(id));
  return fresh.length > 0 ? fresh : tests;
}

async function changedTestFiles(trees: Trees): Promise<string[]> {
  const { base, head, input } = trees;
  const changed = new Set(differences(base, head));
  const files: string[] = [];
  for (const path of trees.testCode(head).filter((one) => changed.has(one))) {
    if (input.isRun(path) || holdsTests(path, await input.read(head.get(path)))) files.push(path);
  }
  return files.sort();
}

function controlOf({ head }: Trees, only: readonly string[]): Plan {
  return { title: 'the changed tests at the head', layout: head, only };
}

function rejection(cause: string): Rejection {
  return {
    detail: 'The tests pass, but none was seen to fail without the change.',
    findings: [{ code: 'NO_FAILING_TEST', detail: cause, blocking: true }],
    remedy: REMEDIES.noProof,
  };
}
