import type { Finding } from '../../../schemas/witness.js';
import type { Commit } from '../../git/objects.js';
import { oneLine, quote, shortId } from '../../support/text.js';
import type { Evidence } from '../backend.js';
import type { Phase } from './stamps.js';
import type { Flaw } from './standing.js';

export interface Rejected {
  commit: Commit;
  flaw: Flaw;
}

const MAX_FINDINGS = 10;

export function shipped({ phase }: Phase, trunk: string, stamp: Commit, beforeBase: boolean): Evidence {
  const detail = `${oneLine(phase)} is shipped on ${oneLine(trunk)} by ${shortId(stamp.id)} ${quote(stamp.subject, 100)}.`;
  const early: Finding = {
    code: 'SHIPPED_BEFORE_BASE',
    subject: stamp.id,
    detail: 'The phase was shipped before this work began, so it shows nothing about this work.',
    blocking: false,
  };
  const findings = beforeBase ? [early] : [];
  return { outcome: 'witnessed', reason: 'SHIPPED', raw_verdict: 'SHIPPED', rung: 'trunk-stamp', detail, findings };
}

export function notShipped(wanted: Phase, trunkName: string, rejected: Rejected[]): Evidence {
  const [plan, phase, trunk] = [oneLine(wanted.plan), oneLine(wanted.phase), oneLine(trunkName)];
  const findings: Finding[] = rejected.slice(0, MAX_FINDINGS).map(({ commit, flaw }) => ({
    code: flaw.code,
    subject: commit.id,
    detail: `${quote(commit.subject, 100)} ${explain(flaw, trunk)}.`,
    blocking: true,
  }));
  const stamp = rejected.find(({ flaw }) => flaw.code !== 'STAMP_MALFORMED');
  if (!stamp) findings.unshift({ code: 'NO_STAMP', detail: `No commit on ${trunk} stamps ${phase}.`, blocking: true });
  const cause = stamp ? `its stamp ${shortId(stamp.commit.id)} ${explain(stamp.flaw, trunk)}` : 'it has no stamp';
  return {
    outcome: 'not_yet',
    reason: 'NOT_SHIPPED',
    raw_verdict: 'NOT_SHIPPED',
    rung: stamp ? 'subject-only' : 'none',
    detail: `${phase} is not shipped: ${cause}.`,
    findings,
    remedy: remedyFor(stamp?.flaw, { plan, phase }, trunk),
  };
}

function remedyFor(flaw: Flaw | undefined, { plan, phase }: Phase, trunk: string): string {
  const how = `with a subject that begins "${plan}: ${phase}" or the trailer "Ships: ${plan}/${phase}"`;
  if (flaw?.code === 'STAMP_NOT_ON_TRUNK') {
    return `Get the stamped commit merged into ${trunk}, and pushed if there is a remote. Make any squash merge ${how}.`;
  }
  const first = flaw?.code === 'STAMP_REVERTED' ? 'Repair what led to the revert' : `Finish ${phase}`;
  return `${first}, and land the work on ${trunk} in a commit ${how}. It must change more than bookkeeping, and not be marked wip or draft.`;
}

function explain(flaw: Flaw, trunk: string): string {
  switch (flaw.code) {
    case 'STAMP_UNFINISHED':
      return `is marked as unfinished by ${quote(flaw.mark)}`;
    case 'STAMP_EMPTY':
      return 'changes nothing';
    case 'STAMP_BOOKKEEPING_ONLY':
      return 'changes only bookkeeping files';
    case 'STAMP_REVERTED':
      return `was reverted by ${shortId(flaw.by)}`;
    case 'STAMP_UNDONE':
      return `was undone: its change is no longer on ${trunk}`;
    case 'STAMP_UNDOES':
      return "only takes back the phase's earlier work";
    case 'STAMP_NOT_ON_TRUNK':
      return `is not on ${trunk}`;
    case 'STAMP_MALFORMED':
      return 'names the phase, but not in the form of a stamp';
  }
}
