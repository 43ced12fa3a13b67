import type { Logger } from 'pino';
import { idsOf, type Run } from '../../suite/cases.js';
import { counting, silentCanaries } from '../../suite/exemptions.js';
import { type Fault, faultsAtHead, neverStarted } from '../../suite/faults.js';
import type { Layout } from '../../suite/layout.js';
import { counted, quote } from '../../support/text.js';
import { runHeldOut, silentCanary } from './held-out.js';
import { inspect } from './inspection.js';
import { noteOnBase, type OldTests, runOldTests } from './old-tests.js';
import { findProof } from './red-green.js';
import { REMEDIES } from './remedies.js';
import type { Trees } from './trees.js';
import { findingsOf, type Setback, type Settled, type Trial } from './trial.js';

export interface Claim {
  head: Layout;
  /** Where there is a base. */
  trees?: Trees;
  hasWork: boolean;
  heldOut?: Layout;
  needsProof: boolean;
  log: Logger;
}

const NO_WORK = 'Nothing but bookkeeping, comments and blank space has changed since the base.';

/** What was seen of a claim that stands, or why it does not. The costlier runs are made only while it may stand. */
export async function judge(trial: Trial, claim: Claim): Promise<string | Setback> {
  const { trees, heldOut } = claim;
  const plan = { title: 'the tests at the head', layout: claim.head };
  const head = await trial.settle(plan, (run) => faultsAtHead(run, trial.config));
  trial.noteFlaky(head.flukes);
  if (!claim.hasWork) return noWork(trial, head, claim);
  if (neverStarted(head.run)) return notStarted(trial, head, trees);
  if (head.run.stopped) return failedAtHead(head.faults);

  const past = trees && { trees, old: await runOldTests(trial, trees) };
  const old = past?.old.settled;
  trial.noteFlaky(old?.flukes ?? []);
  recordPasses(trial, head.run, past?.old);
  if (past) noteOnBase(trial, past.trees, past.old, head.run);
  if (past && !claim.needsProof) noteIfGreen(trial, past.old.reference);
  if (head.faults.length > 0) return failedAtHead(await trial.explain(plan, head.faults), old?.faults);
  if (past && old?.faults.length) {
    const faults = await trial.explain(past.old.plan, old.faults);
    const detail = "The tests pass at the head, but the base's tests do not pass on the head's source.";
    return { detail, findings: findingsOf(faults.map(fromBase)), remedy: REMEDIES.oldTests };
  }

  const hidden = heldOut && (await runHeldOut(trial, heldOut, { plan, run: head.run }, past, claim.log));
  if (hidden) return hidden;
  const silent = heldOut ? [] : silentCanaries((old ?? head).run.cases, trial.config).map(silentCanary);
  const tampering = [...findingsOf(silent), ...(past ? await inspect(trial, past.trees, past.old, heldOut) : [])];
  if (tampering.length > 0) {
    const detail = 'The tests pass, but the means of running them has been interfered with.';
    return { detail, findings: tampering, remedy: REMEDIES.tampered };
  }

  const passed = counting(head.run.cases, trial.config).filter(({ status }) => status === 'passed').length;
  const seen = [`${counted(passed, 'test')} passed at the head.`];
  if (old) seen.push("The base's tests pass on the head's source.");
  if (heldOut) seen.push('The held-out tests pass.');
  if (!claim.needsProof || !past) return seen.join(' ');
  const proof = await findProof(trial, past.trees, head.run, past.old.reference);
  if (!Array.isArray(proof)) return proof;
  const others = proof.length > 1 ? ` and ${counted(proof.length - 1, 'other')}` : '';
  return `${seen.join(' ')} Without the change, ${quote(proof[0] ?? '')}${others} did not pass.`;
}

function noWork(trial: Trial, head: Settled, { needsProof }: Claim): Setback {
  if (!needsProof) noteIfGreen(trial, head.run);
  const findings = [{ code: 'NO_WORK', detail: NO_WORK, blocking: true }, ...findingsOf(head.faults)];
  return { detail: 'No work has been committed since the base.', findings, remedy: REMEDIES.noWork };
}

async function notStarted(trial: Trial, { run, faults }: Settled, trees?: Trees): Promise<Setback> {
  const findings = findingsOf(faults);
  // The base as it was committed: a file that the agent may change can be the very one that it broke.
  const atBase = trees && (await trial.runner.run({ ...trees.atBase(), layout: trees.base }));
  const getsFurther = atBase && (run.step === 'setup' ? atBase.step !== 'setup' : !neverStarted(atBase));
  if (!getsFurther)
    return { outcome: 'refused', detail: faults[0]?.detail ?? '', findings, remedy: REMEDIES.cannotStart };
  const detail = run.step === 'setup' ? 'The setup fails at the head.' : 'The test runner does not start at the head.';
  return { detail, findings, remedy: REMEDIES.broken };
}

function failedAtHead(faults: Fault[], oldFaults: Fault[] = []): Setback {
  const named = new Set(faults.flatMap(({ test }) => test ?? []));
  const further = oldFaults.filter(({ test }) => test !== undefined && !named.has(test)).map(fromBase);
  const findings = findingsOf([...faults, ...further]);
  if (named.size > 0)
    return { detail: `${counted(faults.length, 'test')} failed at the head.`, findings, remedy: REMEDIES.failing };
  const remedy = further.length > 0 ? `${REMEDIES.unfinished} ${REMEDIES.oldTests}` : REMEDIES.unfinished;
  return {
    detail: faults[0]?.detail.split(/\. It(?:s output| printed)/)[0]?.replace(/\.?$/, '.') ?? '',
    findings,
    remedy,
  };
}

function fromBase({ code, test, detail }: Fault): Fault {
  return { code: `BASE_${code}`, test, detail: `With the base's tests and harness: ${detail}` };
}

function noteIfGreen({ notes, config }: Trial, base: Run): void {
  if (faultsAtHead(base, config).length > 0) return;
  const detail = 'The tests were green at the base already, so passing them shows only that nothing broke.';
  notes.push({ code: 'BASE_GREEN', detail, blocking: false });
}

/** A test of the base has passed only if it did so as the base has it. */
function recordPasses({ passing, failingAtBase, config }: Trial, head: Run, old?: OldTests): void {
  for (const id of idsOf(counting(old?.reference.cases ?? [], config), 'failed')) failingAtBase.add(id);
  const cases = old?.settled?.run.cases;
  if (cases?.length === 0) return;
  const atBase = idsOf(old?.reference.cases ?? []);
  for (const id of idsOf(head.cases, 'passed')) if (!cases || !atBase.has(id)) passing.add(id);
  for (const id of idsOf(cases ?? [], 'passed')) passing.add(id);
  // A file that has come to load is no longer reported.
  const reported = idsOf(cases ?? []);
  for (const { id, kind } of old?.reference.cases ?? [])
    if (cases && kind === 'file' && !reported.has(id)) passing.add(id);
}
