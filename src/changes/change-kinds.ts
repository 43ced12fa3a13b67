import { quote } from '../support/text.js';

/** What a change to one file can amount to, each with the words by which a finding names it. */
export const CHANGE_KINDS = {
  code: 'code',
  data: 'configuration, data or text',
  wiring: 'imports or declarations',
  tests: 'tests',
  docs: 'documentation',
  /** Always beside `docs`: text that was there is changed or gone, which a note of "done" does not do. */
  rewording: 'reworded documentation',
  housekeeping: 'git or editor settings',
  marker: 'an empty marker file',
  stub: 'a stub',
  skip: 'skipped tests',
  'test-removal': 'removed tests',
  comments: 'comments',
  blank: 'blank space',
  empty: 'an empty file',
  bookkeeping: 'bookkeeping',
  unread: 'a file too large to read',
} as const;

export type ChangeKind = keyof typeof CHANGE_KINDS;

export function kindsBut(...others: ChangeKind[]): ChangeKind[] {
  return (Object.keys(CHANGE_KINDS) as ChangeKind[]).filter((kind) => !others.includes(kind));
}

export interface Sighting {
  path: string;
  kind: ChangeKind;
}

/** A diff whose files are read only as far as a question needs. */
export interface Diff {
  /** A change of one of these kinds, or undefined where there is none. */
  find(kinds: readonly ChangeKind[]): Promise<Sighting | undefined>;
  all(): Promise<Sighting[]>;
}

export function tooLarge({ path }: Sighting): string {
  return `${quote(path)} is too large to audit, and no other file settles the claim.`;
}
