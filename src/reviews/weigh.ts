import type { RepoConfig } from '../../schemas/config.js';
import type { Finding, WitnessResult } from '../../schemas/witness.js';
import { digest } from '../support/digest.js';
import { counted } from '../support/text.js';
import type { Doubt } from './doubt.js';

/** What lets a doubt pass. */
export interface Excuses {
  settings?: RepoConfig['doubts'];
  /** Who approved each doubt, by its key. */
  approvals?: Readonly<Record<string, string>>;
  /** For a clean replay of approved work: who approved each doubt, by its `placeKeyOf`. */
  replayed?: Readonly<Record<string, string>>;
}

export interface Weighed {
  /** The witness's answer, with the doubts among its findings. */
  answer: WitnessResult;
  /** The doubts that nothing excuses. */
  standing: Doubt[];
  /** Every check was made, and no fact blocks. */
  isOtherwiseMet: boolean;
}

/** What a ruling holds for. The line is left out, since other edits move it. */
export function keyOf({ code, subject, path, content, withheld }: Doubt): string {
  return digest([code, subject, path, content, withheld?.subject, withheld?.path]);
}

/** What an approval holds for after a clean replay, which mixes other work into the content of the doubt's files. */
export function placeKeyOf({ code, subject, path, detail }: Finding | Doubt): string {
  return digest([code, path, subject ?? detail]);
}

export function weighDoubts(
  answer: WitnessResult,
  { doubts = [], seenBesideDoubts }: { doubts?: readonly Doubt[]; seenBesideDoubts?: string },
  { settings = {}, approvals = {}, replayed = {} }: Excuses,
): Weighed {
  const facts = answer.findings ?? [];
  const hasBlockingFact = facts.some(({ blocking }) => blocking);
  if (doubts.length === 0)
    return { answer, standing: [], isOtherwiseMet: answer.outcome === 'witnessed' && !hasBlockingFact };

  // Held-out tests whose names are withheld all have the same place.
  const approverOf = (doubt: Doubt): string | undefined =>
    approvals[keyOf(doubt)] ?? (doubt.withheld ? undefined : replayed[placeKeyOf(doubt)]);
  const isNoted = (doubt: Doubt): boolean => settings[doubt.code] === 'note';
  const stands = (doubt: Doubt): boolean => !approverOf(doubt) && !isNoted(doubt);
  const standing = doubts.filter(stands);

  const isOtherwiseMet =
    answer.outcome === 'not_yet' && !answer.retryable && seenBesideDoubts !== undefined && !hasBlockingFact;
  const findings = [
    ...facts,
    ...(isOtherwiseMet || hasBlockingFact || answer.outcome !== 'not_yet' ? [] : [unfinishedCheck(answer)]),
    ...distinct(doubts.map((doubt) => findingOf(doubt, stands(doubt), approverOf(doubt)))),
  ];
  if (!isOtherwiseMet || standing.length > 0) return { answer: { ...answer, findings }, standing, isOtherwiseMet };

  const approvers = doubts.flatMap((doubt) => approverOf(doubt) ?? []);
  const detail = [seenBesideDoubts, ...excusesInWords(approvers, doubts.length - approvers.length)].join(' ');
  return { answer: { outcome: 'witnessed', rung: answer.rung, detail, findings }, standing, isOtherwiseMet };
}

function findingOf({ code, subject, detail, path, line }: Doubt, blocking: boolean, approved_by?: string): Finding {
  return { code, subject, detail, blocking, reviewable: true, path, line, approved_by };
}

/** Without it, doubts would be all that blocks, and an appeal would seem to be enough. */
function unfinishedCheck({ reason, detail }: WitnessResult): Finding {
  return { code: reason || 'UNWITNESSED', detail: detail || 'The witness could not make every check.', blocking: true };
}

/** Held-out tests whose names are withheld all read alike. */
function distinct(findings: Finding[]): Finding[] {
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}

function excusesInWords(approvers: string[], noted: number): string[] {
  const approved = `${[...new Set(approvers)].join(' and ')} approved ${counted(approvers.length, 'doubt')} in a review.`;
  const lowered = `The repository's settings let ${counted(noted, 'doubt')} pass.`;
  return [...(approvers.length > 0 ? [approved] : []), ...(noted > 0 ? [lowered] : [])];
}
