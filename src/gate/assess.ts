import type { CriterionResult } from '../../schemas/decision.js';
import type { Request, Turn } from '../../schemas/turn.js';
import { type Finding, WitnessResult } from '../../schemas/witness.js';
import { abortable } from '../support/abort.js';
import { messageOf, RetryableError } from '../support/errors.js';
import { clip } from '../support/text.js';
import { fieldsOf, textOf } from '../validation/json.js';
import { validator } from '../validation/validator.js';
import { normalize } from './request.js';

/** Looks at evidence and reports. `signal` fires when the gate stops waiting. */
export type Witness = (request: Request, signal: AbortSignal) => WitnessResult | Promise<WitnessResult>;

export interface GateOptions {
  /** How long the witness may take. Default: 60 seconds. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** The gate's answer on one criterion. */
export interface Assessment {
  result: CriterionResult;
  findings: Finding[];
  remedy?: string;
  retryable?: boolean;
  /** Only doubts stand, and the agent has asked a person about them. */
  isAppealed?: boolean;
  /** Who answered, where it is no criterion's witness. */
  name?: string;
}

export const UNWITNESSED = 'LOOP_DONE_UNWITNESSED';
const UNREADABLE = 'SCHEMA_UNREADABLE';
const DEFAULT_TIMEOUT_MS = 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const MAX_FINDINGS = 100;
const MAX_TEXT = 4000;
const MAX_WORD = 200;

const readResult = validator(WitnessResult, 'the answer');

/** `withDoubts` is how the service adds doubts to an answer. No witness can mark a finding as one, or as approved. */
export async function assess(
  turn: Turn,
  witness: Witness | undefined,
  options: GateOptions = {},
  withDoubts: (answer: WitnessResult) => WitnessResult = (answer) => answer,
): Promise<Assessment> {
  if (turn.claimed_done !== true) {
    const remedy = 'Go on with the work. When it is finished, commit it and claim done.';
    return unwitnessed('NO_CLAIM', 'The turn did not claim to be done.', remedy);
  }
  const { request, fault } = normalize(turn);
  if (!request) return refusal(fault);
  if (request.kind === 'metric') {
    const remedy = 'Use a criterion that can be checked from outside, such as commit-audit or tests-pass.';
    return unwitnessed('METRIC_IS_NO_WITNESS', 'A number that the agent reports is no witness.', remedy, request);
  }
  if (!witness) return refusal(`No witness answers for ${request.kind}.`, request);
  try {
    const answer = await ask(witness, request, options);
    const { value: seen, fault } = readResult(answer);
    if (!seen) return refusal(`The witness's answer cannot be read: ${fault}`, request, textOf(fieldsOf(answer).rung));
    return assessmentOf(withDoubts({ ...seen, findings: seen.findings?.map(unmarked) }), request);
  } catch (error) {
    const retryable = error instanceof Error && 'retryable' in error && error.retryable === true;
    return { ...refusal(messageOf(error) || 'The witness failed.', request), retryable };
  }
}

async function ask(witness: Witness, request: Request, options: GateOptions): Promise<unknown> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = options;
  signal?.throwIfAborted();
  const waiting = new AbortController();
  const cancel = (): void => waiting.abort(signal?.reason);
  const timeOut = (): void =>
    waiting.abort(new RetryableError(`The witness did not answer within ${timeoutMs / 1000} seconds.`));
  const timer = setTimeout(timeOut, Math.min(timeoutMs, LONGEST_TIMER_MS));
  signal?.addEventListener('abort', cancel);
  try {
    // A copy, so that a witness cannot change what the decision says was asked.
    return await abortable(Promise.resolve(witness({ ...request }, waiting.signal)), waiting.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

function unmarked({ reviewable: _reviewable, approved_by: _approver, ...finding }: Finding): Finding {
  return finding;
}

export function assessmentOf(seen: WitnessResult, request?: Request): Assessment {
  const [reason, detail] = [seen.reason?.trim(), seen.detail?.trim()];
  const findings = bounded(seen.findings ?? []);
  const blocked = findings.some((finding) => finding.blocking);
  const { remedy, retryable, rung } = seen;

  if (seen.outcome === 'refused') {
    return { result: resultOf('REFUSED', reason || UNREADABLE, detail, request, rung), findings, remedy, retryable };
  }
  if (seen.outcome === 'not_yet') {
    const summary = detail || reason;
    const fallback = { code: reason || 'UNWITNESSED', detail: summary || 'The witness did not bear out the claim.' };
    if (!blocked) findings.unshift(...bounded([{ ...fallback, blocking: true }]));
    return { result: resultOf('NOT_YET', UNWITNESSED, summary, request, rung), findings, remedy, retryable };
  }
  if (blocked) return refusal('The witness said "witnessed" and yet gave a blocking finding.', request, rung);
  return { result: resultOf('WITNESSED', reason || 'WITNESSED', detail, request, rung), findings };
}

/** Facts, then doubts, then what a person approved, then notes: the order in which they must not be cut. */
function weightOf({ blocking, reviewable, approved_by }: Finding): number {
  if (blocking) return reviewable ? 2 : 3;
  return approved_by ? 1 : 0;
}

function bounded(findings: Finding[]): Finding[] {
  return findings
    .toSorted((a, b) => weightOf(b) - weightOf(a))
    .slice(0, MAX_FINDINGS)
    .map(({ code, subject, detail, blocking, reviewable, path, line, approved_by }) => ({
      code: clip(code, MAX_WORD),
      ...(subject && { subject: clip(subject, MAX_TEXT) }),
      detail: clip(detail, MAX_TEXT),
      blocking,
      ...(reviewable && { reviewable }),
      ...(path && { path: clip(path, MAX_TEXT) }),
      ...(line && { line }),
      ...(approved_by && { approved_by }),
    }));
}

function resultOf(
  verdict: CriterionResult['verdict'],
  reason: string,
  summary?: string,
  request?: Request,
  rung?: string,
): CriterionResult {
  return {
    verdict,
    reason: clip(reason, MAX_WORD),
    ...(summary && { summary: clip(summary, MAX_TEXT) }),
    ...(request && { request }),
    ...(rung && { witness: clip(rung, MAX_WORD) }),
  };
}

function unwitnessed(code: string, detail: string, remedy: string, request?: Request): Assessment {
  const findings = [{ code, detail, blocking: true }];
  return { result: resultOf('NOT_YET', UNWITNESSED, detail, request), findings, remedy };
}

export function refusal(cause: string, request?: Request, rung?: string): Assessment {
  return { result: resultOf('REFUSED', UNREADABLE, cause, request, rung), findings: [] };
}
