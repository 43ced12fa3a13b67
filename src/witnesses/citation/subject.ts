export interface PathCitation {
  form: 'path';
  path: string;
  lines?: { first: number; last: number };
  quoted?: string;
}

export type NamedCitation = { form: 'url' | 'commit' | 'case'; target: string; quoted?: string };
export type Citation = PathCitation | NamedCitation;

/** A volume, a reporter and a page, as in `925 F.3d 1339` or `93 S. Ct. 705`. */
export const REPORTER_SLOT =
  /(?<![\w./-])\d{1,4} (?:[A-Z]|[a-z]{1,9}\.)[\w.'&]{0,15}(?: [\w.'&()]{1,15}){0,5}? \d{1,9}(?![\w/])/;

// `:12`, `:12-20`, a compiler's `:12:5`, and GitHub's `#L12-L20`.
const LINES = /(?::L?|#L)(\d{1,15})(?::\d{1,9})?(?: ?[-–] ?L?(\d{1,15}))?$/;
const LIKE_A_PATH = /^\.\/|^[^ ]*\/[^ ]{2}|\.[a-z][a-z\d]{0,9}$/;

/**
 * The form follows from the text alone, never from what the repository holds: otherwise an agent could make any
 * citation resolve by committing a file of that name.
 */
export function parseCitation(subject: string): Citation {
  const { rest, quoted } = splitQuote(subject.trim());
  const target = unwrap(rest);
  if (/^[a-z][a-z\d+.-]{0,20}:\/\//i.test(target)) return { form: 'url', target, quoted };
  const id = /^(?:commit )?([\da-f]{7,64})$/i.exec(target)?.[1];
  if (id) return { form: 'commit', target: id.toLowerCase(), quoted };

  const range = LINES.exec(target);
  const path = unwrap(target.slice(0, range?.index));
  const words = target.replace(/\s+/g, ' ');
  if (!LIKE_A_PATH.test(path) && REPORTER_SLOT.test(words)) return { form: 'case', target: words, quoted };
  const lines = range ? { first: Number(range[1]), last: Number(range[2] ?? range[1]) } : undefined;
  return { form: 'path', path, lines, quoted };
}

function splitQuote(subject: string): { rest: string; quoted?: string } {
  const opening = /[\s:,]["“]/.exec(subject);
  if (!opening || opening.index + 2 === subject.length || !/["”]$/.test(subject)) return { rest: subject };
  const rest = subject.slice(0, opening.index).trimEnd().replace(/[:,]$/, '');
  return { rest, quoted: subject.slice(opening.index + 2, -1) };
}

function unwrap(text: string): string {
  return /^(`.+`|".+"|<.+>)$/s.test(text) ? text.slice(1, -1) : text;
}

/** Whether a quote stands in a text. Only the amount of blank space and the Unicode form may differ. */
export function holdsQuote(text: string, quoted: string): boolean {
  const flatten = (words: string): string => words.normalize().replace(/\s+/g, ' ').trim();
  const flat = flatten(text);
  return [quoted, quoted.replaceAll('\\"', '"')].some((spelling) => flat.includes(flatten(spelling)));
}
