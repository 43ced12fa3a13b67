import type { Finding } from '../../schemas/witness.js';

/** Evidence that fits both a cheat and honest work, as a witness reports it. */
export interface Doubt extends Pick<Finding, 'code' | 'subject' | 'detail' | 'path' | 'line'> {
  /** A digest of the content that it rests on. A ruling holds for the same code, subject, path and content alone. */
  content: string;
  /** Other changed files that it rests on, whose diffs the reviewer must see too. */
  alsoPaths?: string[];
  /** Of a held-out test: for the operator's eyes, and never in a decision. `text` is an earlier task's file. */
  withheld?: { subject: string; output: string; path?: string; text?: string };
}
