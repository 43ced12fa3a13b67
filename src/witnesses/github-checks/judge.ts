import type { Finding } from '../../../schemas/witness.js';
import { nameMatcher } from '../../support/globs.js';
import { counted, firstFew, oneLine, quote } from '../../support/text.js';
import type { Evidence } from '../backend.js';

/** A check run or a commit status. */
export interface Check {
  name: string;
  /** GitHub's word: the conclusion of a run that has completed, else its status. */
  state: string;
  note?: string;
  url?: string;
}

export const RUNG = 'ci-checks';

export const FAILED = ['failure', 'error', 'cancelled', 'timed_out', 'action_required', 'stale', 'startup_failure'];
export const PENDING = ['queued', 'in_progress', 'waiting', 'requested', 'pending'];
const KNOWN = [...FAILED, ...PENDING, 'success', 'neutral', 'skipped'];

const MAX_FINDINGS = 50;
const MAX_NAMES = 5;

/** The names that a subject requires. None means that every check counts. */
export function requiredNames(subject: string, checks: readonly Check[]): string[] {
  if (/^(\*|all)$/i.test(subject)) return [];
  if (checks.some(({ name }) => name === subject)) return [subject];
  // A comma between brackets is part of a matrix job's name, as in `test (ubuntu, 22)`.
  const names = subject.match(/(?:\([^()]*\)|[^,\n])+/g) ?? [];
  return names.map((name) => name.trim()).filter(Boolean);
}

/** `mayStillStart`: the commit is so new that a check that is not there may be on its way. */
export function judgeChecks(checks: readonly Check[], required: readonly string[], mayStillStart: boolean): Evidence {
  const isRequired = required.length > 0 ? nameMatcher(required) : () => true;
  const counting = checks.filter(({ name }) => isRequired(name));
  const [passed, failed] = [inState(counting, ['success']), inState(counting, FAILED)];
  const findings = inState(checks, FAILED).map((check) => failureOf(check, isRequired(check.name)));
  const failing = new Set(failed.map(keyOf));
  return {
    ...(failed.length > 0 ? failure(failed) : withoutFailure(counting, checks, required, mayStillStart)),
    rung: RUNG,
    findings: findings.sort((a, b) => Number(b.blocking) - Number(a.blocking)).slice(0, MAX_FINDINGS),
    tests: { failing: [...failing], passing: passed.map(keyOf).filter((key) => !failing.has(key)) },
  };
}

/** In place of a pass for `all`, where CI itself may not have answered. */
export function withoutCi(passed: Evidence, cause: string, mayStillStart: boolean): Evidence {
  const where = 'on which CI runs. If it is not to run, the operator must name the checks.';
  return { ...passed, ...checksMissing(`${passed.detail} ${cause}`, where, mayStillStart) };
}

function checksMissing(detail: string, where: string, retryable: boolean): Evidence {
  const push = `the commit to a branch or pull request ${where}`;
  const remedy = retryable ? `Wait for CI to start. If it does not, push ${push}` : `Push ${push}`;
  return { ...notYet('CHECKS_MISSING', detail, remedy), ...(retryable && { retryable }) };
}

function failure(failed: Check[]): Evidence {
  const detail = `${counted(failed.length, 'check')} failed: ${listed(namesOf(failed))}.`;
  return notYet('CHECKS_FAILED', detail, 'Fix what made the checks fail and push, or run them again if it was chance.');
}

function withoutFailure(
  counting: Check[],
  all: readonly Check[],
  required: readonly string[],
  mayStillStart: boolean,
): Evidence {
  const odd = counting.find(({ state }) => !KNOWN.includes(state));
  if (odd) return { outcome: 'refused', detail: `${quote(odd.name)} is in the unknown state ${quote(odd.state)}.` };

  const pending = inState(counting, PENDING);
  if (pending.length > 0) {
    const detail = `Waiting for ${counted(pending.length, 'check')}: ${listed(namesOf(pending))}.`;
    return { ...notYet('CHECKS_PENDING', detail, 'Wait for the checks to finish, then ask again.'), retryable: true };
  }

  const missing = unmatched(required, counting);
  if (all.length === 0 || missing.length > 0) {
    const detail =
      all.length === 0
        ? 'The commit has no checks on GitHub.'
        : `The commit has no check named ${listed(missing)}. It has ${listed(namesOf(all))}.`;
    // A job that needs another is not listed until that one ends.
    const retryable = mayStillStart || inState(all, PENDING).length > 0;
    return checksMissing(detail, 'on which CI runs, without [skip ci].', retryable);
  }

  const passed = inState(counting, ['success']);
  const idle = passed.length === 0 ? namesOf(counting) : unmatched(required, passed);
  if (idle.length > 0) {
    const detail = `Skipped or neutral, which is no pass: ${listed(idle)}.`;
    return notYet('CHECKS_SKIPPED', detail, 'Push a commit on which the checks run and succeed.');
  }
  const detail = `${counted(passed.length, 'check')} succeeded: ${listed(namesOf(passed))}.`;
  return { outcome: 'witnessed', reason: 'CHECKS_PASSED', detail };
}

function notYet(reason: string, detail: string, remedy: string): Evidence {
  return { outcome: 'not_yet', reason, detail, remedy };
}

function failureOf({ name, state, note, url }: Check, blocking: boolean): Finding {
  const words = [`It ended as ${state}.`, !blocking && 'It is not required.', note, url].filter(Boolean);
  return { code: 'CHECK_FAILED', subject: oneLine(name), detail: oneLine(words.join(' '), 500), blocking };
}

function unmatched(patterns: readonly string[], checks: readonly Check[]): string[] {
  return patterns.filter((pattern) => !namesOf(checks).some(nameMatcher([pattern])));
}

function inState(checks: readonly Check[], states: readonly string[]): Check[] {
  return checks.filter(({ state }) => states.includes(state));
}

function namesOf(checks: readonly Check[]): string[] {
  return checks.map(({ name }) => name);
}

function keyOf({ name }: Check): string {
  return `check:${name}`;
}

function listed(names: readonly string[]): string {
  return firstFew(names, MAX_NAMES, (name) => quote(name, 100));
}
