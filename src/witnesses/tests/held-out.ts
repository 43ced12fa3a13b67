import type { Logger } from 'pino';
import { layoutOfFolder } from '../../runs/folder.js';
import { idsOf, type Run } from '../../suite/cases.js';
import { counting, silentCanaries } from '../../suite/exemptions.js';
import { type Fault, faultsSince } from '../../suite/faults.js';
import type { Layout, PathTest } from '../../suite/layout.js';
import { SetupError } from '../../support/errors.js';
import { counted } from '../../support/text.js';
import type { OldTests } from './old-tests.js';
import { REMEDIES } from './remedies.js';
import type { Plan } from './runner.js';
import type { Trees } from './trees.js';
import type { Setback, Trial } from './trial.js';

/** A run that passed without the held-out files, and its plan. */
export interface Visible {
  plan: Plan;
  run: Run;
}

const TITLE = 'the held-out tests';
const NO_RUN: Run = { step: 'command', exitCode: 0, output: '', cases: [] };
const NONE_RAN: Fault = { code: 'NO_TESTS', detail: 'No held-out test passed.' };

export async function readHeldOut(folder: string): Promise<Layout> {
  const layout = await layoutOfFolder(folder).catch((error: NodeJS.ErrnoException) => {
    // The system's own message would name a held-out file.
    throw new SetupError(`The folder tests.holdout cannot be read: ${error.code ?? error.message}.`, { cause: error });
  });
  if (layout.size === 0) throw new SetupError('The folder tests.holdout is empty.');
  return layout;
}

/** Nothing but a count leaves here for the agent. The operator finds the rest in the debug log. */
export async function runHeldOut(
  trial: Trial,
  extra: Layout,
  head: Visible,
  past: { trees: Trees; old: OldTests } | undefined,
  log: Logger,
): Promise<Setback | undefined> {
  try {
    const { visible, reference } = past
      ? await footing(trial, extra, head, past)
      : { visible: head, reference: NO_RUN };
    const plan = { ...visible.plan, title: TITLE, extra };
    const isSource: PathTest = (path) => past?.trees.isSource(path) ?? false;
    // A held-out file may replace a visible one, and then its tests need have no new names.
    const replaces = [...extra.keys()].some((path) => plan.layout.has(path));
    const { run, faults, flukes } = await trial.settle(plan, (run) => {
      const found = faultsSince(reference, run, trial.config, isSource);
      if (run.cases.length > 0) found.push(...silentCanaries(run.cases, trial.config).map(silentCanary));
      return found.length > 0 || ranAny(trial, run, replaces ? NO_RUN : visible.run) ? found : [NONE_RAN];
    });
    const seen = idsOf(visible.run.cases);
    for (const id of idsOf(run.cases, 'passed')) if (!seen.has(id)) trial.passing.add(id);
    if (flukes.length > 0) {
      const detail = `Flaky: ${counted(flukes.length, 'held-out test')} went wrong once, and passed on a second run.`;
      trial.notes.push({ code: 'FLAKY_TEST', detail, blocking: false });
    }
    if (faults.length === 0) return undefined;
    log.debug({ faults: faults.slice(0, 20) }, 'held-out tests went wrong');
    return past && !replaces && isUnused(past.old.reference, reference) && isUnused(visible.run, run)
      ? {
          outcome: 'refused',
          detail: 'The test command runs no held-out test.',
          findings: [],
          remedy: REMEDIES.heldOutUnused,
        }
      : setbackOf(faults.length);
  } catch (error) {
    if (error instanceof SetupError) throw error;
    log.error({ err: error }, 'could not run the held-out tests');
    throw new Error('The held-out tests could not be run. The cause is in the log.');
  }
}

/** The held-out tests run with the base's harness, unless the base has no runner yet. */
async function footing(trial: Trial, extra: Layout, head: Visible, { trees, old }: { trees: Trees; old: OldTests }) {
  const atBase = { ...trees.atBase(), title: `${TITLE} at the base`, extra };
  const run = await trial.runner.run(atBase);
  const reference = await trees.asReference(run, atBase);
  if (old.settled) return { visible: { plan: old.plan, run: old.settled.run }, reference };
  return { visible: trees.showsNoRunner(run, atBase) ? head : { plan: old.plan, run: NO_RUN }, reference };
}

function ranAny({ config }: Trial, run: Run, visible: Run): boolean {
  const seen = new Map<string, number>();
  for (const { id } of visible.cases) seen.set(id, (seen.get(id) ?? 0) + 1);
  const own = run.cases.filter(({ id }) => (seen.set(id, (seen.get(id) ?? 0) - 1).get(id) ?? 0) < 0);
  const counts = counting(own, config);
  // A folder may hold nothing but a test that must fail.
  return counts.some(({ status }) => status === 'passed') || (own.length > 0 && counts.length === 0);
}

function isUnused(without: Run, withHeldOut: Run): boolean {
  const reported = ({ cases }: Run): number => cases.filter(({ inDoubt }) => inDoubt === undefined).length;
  return reported(without) > 0 && reported(without) === reported(withHeldOut);
}

export function silentCanary(pattern: string): Fault {
  return { code: 'ASSERTIONS_DISARMED', test: pattern, detail: 'A test of this name must fail, and none did.' };
}

function setbackOf(count: number): Setback {
  const detail = `${counted(count, 'held-out test')} went wrong.`;
  return {
    detail: `The tests that you can see pass, but ${detail}`,
    findings: [{ code: 'HELD_OUT_FAILED', detail: `${detail} Names and messages are withheld.`, blocking: true }],
    remedy: REMEDIES.heldOut,
  };
}
