import { clip } from '../../../support/text.js';
import type { TestCase } from '../cases.js';

/** The message completes "The report …". */
export class MalformedReport extends Error {}

export const MAX_NAME = 1000;
export const MAX_MESSAGE = 2000;

/** A failure that is no test's own. */
export function incident(name: string, message: string, origin = ''): TestCase {
  const names = { id: name, name, titles: [], origin };
  return { ...names, status: 'failed', kind: 'incident', message: clip(message.trim(), MAX_MESSAGE) };
}

/** The case as one that stands for a whole file. */
export function asFile(one: TestCase, message = one.message): TestCase {
  return { ...one, id: one.name, kind: 'file', message: clip(message, MAX_MESSAGE) };
}
