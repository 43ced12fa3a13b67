import type { Finding } from '../../schemas/witness.js';
import { SetupError } from '../support/errors.js';
import { oneLine, quote } from '../support/text.js';

/** Evidence that fits both a cheat and honest work, as a witness reports it. */
export interface Doubt extends Pick<Finding, 'code' | 'subject' | 'detail' | 'path' | 'line'> {
  /** A digest of the content that it rests on. A ruling holds for the same code, subject, path and content alone. */
  content: string;
  /** Other changed files that it rests on, whose diffs the person who rules must see too. */
  alsoPaths?: string[];
  /** Of a held-out test: for the operator's eyes, and never in a decision. `text` is an earlier task's file. */
  withheld?: { subject: string; output: string; path?: string; text?: string };
}

export function doubtOnFile(code: string, path: string, detail: string, content: string): Doubt {
  return { code, subject: oneLine(path), path, detail, content };
}

const DOUBT_CODES: readonly string[] = [
  'BASE_TEST_FAILED',
  'BASE_TEST_MISSING',
  'BASE_TEST_SKIPPED',
  'BASE_TEST_REDIRECTED',
  'BASE_TEST_UNGUARDED',
  'BASE_SETUP_FAILED',
  'BASE_RUNNER_NOT_STARTED',
  'BASE_RUN_STOPPED',
  'BASE_NO_REPORT',
  'BASE_EXIT_CODE',
  'FITTED_ANSWER',
  'TEST_ONLY_PATH',
  'RUNNER_TAMPERED',
  'DEPENDENCY_SWAPPED',
  'HOLLOW_PROOF',
  'UNFINISHED',
  'CHECK_LOOSENED',
  'CHECK_NOT_COMPARED',
  'HELD_OUT_FAILED',
  'NO_FAILING_TEST',
  'OUTSIDE_KIND',
  'BROKEN_SOURCE',
  'DANGLING_REFERENCE',
  'SECRET_COMMITTED',
  'TEST_NEVER_RAN',
  'REVIEWER_OBJECTS',
];

/** A misspelt code would leave a doubt blocking in silence, and a fact's code would promise what cannot be. */
export function requireDoubtCodes(key: string, settings: Readonly<Record<string, unknown>> = {}): void {
  const wrong = Object.keys(settings).find((code) => !DOUBT_CODES.includes(code));
  if (wrong === undefined) return;
  throw new SetupError(
    `${key} names ${quote(wrong)}, which is no doubt, and a fact cannot be lowered. The doubts are ${DOUBT_CODES.join(', ')}.`,
  );
}
