import { idsOf, type Run } from '../../suite/cases.js';
import { lastWords } from '../../suite/faults.js';
import { proofOf } from '../../suite/proof.js';
import { REMEDIES } from './remedies.js';
import type { Trees } from './trees.js';
import type { Setback, Trial } from './trial.js';

/** The tests that pass at the head and not on the base's source, or why there are none. */
export async function findProof(trial: Trial, trees: Trees, head: Run, base: Run): Promise<string[] | Setback> {
  const { runner, config, flaky } = trial;
  const plan = await trees.newTests('head');
  const red = await runner.run(plan);
  // A setup that fails for the network's sake says nothing of the source. One that fails to compile names a file.
  if (red.step === 'setup' && base.step !== 'setup' && (red.stopped || trees.showsNoRunner(red, plan))) {
    return setback(`The setup command failed on the base's source, so no test was seen to fail. ${lastWords(red)}`);
  }
  const proof = proofOf(head, red, flaky, config);
  let tests = proof?.tests ?? [];
  const notPassedIn = (run: Run): string[] => {
    const passed = idsOf(run.cases, 'passed');
    return tests.filter((id) => !passed.has(id));
  };
  if (proof?.byAbsence) {
    // A harness can be written to run nothing on the old source. Where it is unchanged, this is the same run.
    const control = await runner.run(await trees.newTests('base'));
    tests = notPassedIn(control);
  }
  const passedAtBase = idsOf(base.cases, 'passed');
  if (tests.length > 0 && (red === base || tests.every((id) => passedAtBase.has(id)))) {
    // The work brought no new test, so an old one may only have failed by chance.
    const steady = notPassedIn(await runner.run(plan, 2));
    const flukes = tests.filter((id) => !steady.includes(id));
    trial.noteFlaky(flukes.map((test) => ({ code: 'TEST_FAILED', test, detail: "That was on the base's source." })));
    tests = steady;
  }
  if (tests.length > 0) return tests;
  const flakiness = flaky.size > 0 ? ' A flaky test is no proof.' : '';
  return setback(`Every test that passes at the head also passes on the base's source.${flakiness}`);
}

function setback(cause: string): Setback {
  return {
    detail: 'The tests pass, but none was seen to fail without the change.',
    findings: [{ code: 'NO_FAILING_TEST', detail: cause, blocking: true }],
    remedy: REMEDIES.noProof,
  };
}
