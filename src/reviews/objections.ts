import type { CheckedObjection, Objection } from '../../schemas/readers.js';
import { digest } from '../support/digest.js';
import { lineAt, quote } from '../support/text.js';

/** What an objection's evidence is held against. */
export interface Grounds {
  /** The task, and each of its requirements. */
  asked: readonly string[];
  /** A file's text at the head and at the base. It is empty where there is no such file. */
  read(path: string): Promise<{ head: string; base: string }>;
  /** Undefined where the test is new, and fails at the head. */
  whyNoFailure(test: string): Promise<string | undefined>;
}

const ELLIPSIS = /\.{3}|…/;
const DIFF_MARK = /^[+-]/gm;

/** An objection stands if any of its evidence holds, and keeps only that evidence. */
export async function checkObjection(objection: Objection, grounds: Grounds): Promise<CheckedObjection> {
  const { why, requirement, path, quote: quoted, test } = objection;
  const held: Omit<CheckedObjection, 'why'> = {};
  const faults: string[] = [];
  if (requirement) {
    if (grounds.asked.some((text) => quotes(requirement, text, asWords))) held.requirement = requirement;
    else faults.push(`The task does not say ${quote(requirement)}.`);
  }
  if (path && quoted) {
    const { head, base } = await grounds.read(path);
    const forms = [quoted, quoted.replace(DIFF_MARK, '')];
    const isIn = (text: string): boolean => forms.some((form) => quotes(form, text, asCode));
    if (isIn(head) || isIn(base)) Object.assign(held, { path, quote: quoted, line: lineOf(head, quoted) });
    else faults.push(`${quote(path)} does not have ${quote(quoted)}, and the work did not remove it.`);
  }
  if (test) {
    const fault = await grounds.whyNoFailure(test);
    if (fault) faults.push(fault);
    else held.test = test;
  }
  if (Object.keys(held).length > 0) return { why, ...held };
  return { ...objection, unfounded: faults.join(' ') || 'It gives no evidence.' };
}

/** The files that a standing objection is about, as far as its evidence and its words tell. */
export function filesNamedBy({ why, requirement = '', path, unfounded }: CheckedObjection): string[] {
  const words = `${why} ${requirement}`.split(/[^\w./-]+/).map((word) => word.replace(/\.+$/, ''));
  return unfounded ? [] : [path ?? [], words.filter((word) => word.includes('.'))].flat();
}

/** Whether two objections rest on the same thing, however they are worded. */
export function shareEvidence(one: Objection, other: Objection): boolean {
  const keysOf = ({ requirement, path, quote: quoted, test }: Objection): string[] =>
    [requirement && asWords(requirement), quoted && digest([path, asCode(quoted)]), test].flatMap((key) => key || []);
  return keysOf(one).some((key) => keysOf(other).includes(key));
}

/** Models shorten a long quotation with an ellipsis, so its parts need only be in order. */
function quotes(quotation: string, text: string, normalise: (text: string) => string): boolean {
  const whole = normalise(text);
  const parts = quotation.split(ELLIPSIS).map(normalise).filter(Boolean);
  let end = 0;
  for (const part of parts) {
    const at = whole.indexOf(part, end);
    if (at < 0) return false;
    end = at + part.length;
  }
  return parts.length > 0;
}

function asWords(text: string): string {
  return asCode(text.toLowerCase().replace(/\p{P}/gu, ''));
}

/** Models put backticks around code, and a brief may have gained backslashes on its way to them. */
function asCode(text: string): string {
  return text.normalize().replace(/[\s\\`]+/g, '');
}

function lineOf(text: string, quoted: string): number | undefined {
  const at = text.indexOf(quoted.trim().split('\n')[0]?.trim() ?? '');
  return at < 0 ? undefined : lineAt(text, at);
}
