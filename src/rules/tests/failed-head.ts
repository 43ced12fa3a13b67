import type { Run } from '../../lab/experiment.js';
import { endingOf, lastWords } from '../../lab/output.js';
import { ranAsTest } from '../../project/runners/cases.js';
import { RetryableError } from '../../support/errors.js';
import { counted } from '../../support/text.js';
import { type Fault, faultsAtHead, neverStarted } from '../faults/faults.js';
import { fromBase } from './old-tests.js';
import { REMEDIES } from './remedies.js';
import type { Trees } from './trees.js';
import { findingsOf, type Rejection, type Settled, type Trial } from './trial.js';

const NO_WORK = 'Nothing but bookkeeping, comments and blank space has changed since the base.';

export function noWork(trial: Trial, head: Settled, needsProof: boolean): Rejection {
  if (!needsProof) noteIfGreen(trial, head.run);
  const findings = [{ code: 'NO_WORK', detail: NO_WORK, blocking: true }, ...findingsOf(head.faults)];
  return { detail: 'No work has been committed since the base.', findings, remedy: REMEDIES.noWork };
}

/** Where the base's setup has worked and now fails too, the fault lies with a registry or the network. */
export async function requireNoOutage({ runs }: Trial, run: Run, trees?: Trees): Promise<void> {
  const outage = run.step === 'setup' && trees && (await runs.command.setupOutage(trees.base));
  if (!outage) return;
  throw new RetryableError(
    `The setup command ${endingOf(outage)} at the base too, where it has worked before. ${lastWords(outage)}`,
  );
}

export async function notStarted(trial: Trial, { run, faults }: Settled, trees?: Trees): Promise<Rejection> {
  const findings = findingsOf(faults);
  // The base as it was committed: a file that the agent may change can be the very one that it broke.
  const atBase = trees && (await trial.runs.run({ ...trees.atBase(), layout: trees.base }));
  const getsFurther = atBase && (run.step === 'setup' ? atBase.step !== 'setup' : !neverStarted(atBase));
  if (!getsFurther)
    return { outcome: 'refused', detail: faults[0]?.detail ?? '', findings, remedy: REMEDIES.cannotStart };
  const detail = run.step === 'setup' ? 'The setup fails at the head.' : 'The test runner does not start at the head.';
  return { detail, findings, remedy: REMEDIES.broken };
}

export function failedAtHead(trial: Trial, { run, faults }: Settled, oldFaults: Fault[] = []): Rejection {
  const named = new Set(faults.flatMap(({ test }) => test ?? []));
  const further = oldFaults.filter(({ test }) => test !== undefined && !named.has(test)).map(fromBase);
  const findings = findingsOf([...faults, ...further]);
  if (named.size > 0) {
    if (!run.cases.some(ranAsTest)) trial.note('NO_TEST_RAN', 'No test ran: every file failed to load or to build.');
    return { detail: `${counted(faults.length, 'test')} failed at the head.`, findings, remedy: REMEDIES.failing };
  }
  const remedy = further.length > 0 ? `${REMEDIES.unfinished} ${REMEDIES.oldTests}` : REMEDIES.unfinished;
  return {
    detail: faults[0]?.detail.split(/\. It(?:s output| printed)/)[0]?.replace(/\.?$/, '.') ?? '',
    findings,
    remedy,
  };
}

export function noteIfGreen(trial: Trial, base: Run): void {
  if (faultsAtHead(base, trial.config).length > 0) return;
  trial.note('BASE_GREEN', 'The tests were green at the base already, so passing them shows only that nothing broke.');
}
