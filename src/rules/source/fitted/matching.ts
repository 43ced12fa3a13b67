import type { Code } from '../../../project/syntax/code/code.js';
import { isTrivial, literalValue, numberOf } from '../../../project/syntax/code/literals.js';
import { namesReaching } from '../../../project/syntax/code/names.js';
import type { Comparison } from './conditions.js';
import type { Example } from './examples.js';

const JOINERS = /[[\]{}(),:;|"'=]+/;
const PATTERN_SIGNS = /\\[a-zA-Z]|\[[^\]]*\]|\{[\d,]*\}|\(\?\w*:?|(?<!\\)[.^$*+?()|]/;

export function lowerValue(literal: Code): string {
  return String(numberOf(literal) ?? literalValue(literal).toLowerCase());
}

/** Whether a test calls a function, itself or through one other. A JSON file of cases names none. */
export function reaches({ path, context }: Example, fn: Code): boolean {
  return path.endsWith('.json') || namesReaching(fn).some((name) => context.has(name));
}

/** The pieces of text that a comparison by part or by pattern asks for. */
export function fragmentsOf({ literals, by }: Comparison): string[] {
  const values = literals.map((literal) => literalValue(literal).toLowerCase());
  if (by !== 'pattern') return values;
  return values
    .flatMap((value) => value.split(PATTERN_SIGNS).map((piece) => piece.replaceAll('\\', '')))
    .filter(Boolean);
}

/** Whether a test has the values that a comparison asks for. */
export function meets(example: Example, comparison: Comparison): boolean {
  const { literals, by } = comparison;
  if (by === 'size') return literals.every((literal) => example.sizes.has(Number(literalValue(literal))));
  if (by === 'next above') return literals.every((literal) => example.values.has(String(Number(literal.text) - 1)));
  if (by === 'value') return literals.every((literal) => holdsValue(example, literal) || holdsJoined(example, literal));
  const [fragments, values] = [fragmentsOf(comparison), [...example.values.keys()]];
  const isKey = (fragment: string): boolean =>
    by === 'part' && literals[0]?.kind === 'number' && values.includes(fragment);
  return fragments.every(isKey) || values.some((value) => fragments.every((fragment) => value.includes(fragment)));
}

function holdsValue({ values }: Example, literal: Code): boolean {
  const value = lowerValue(literal);
  return values.has(value) || [...values.keys()].some((other) => other.trim() === value);
}

/** `'[3,4]'`, `'3:4'` or `'3-4'`: values that `JSON.stringify`, `str` or a template made into one key. */
function holdsJoined({ values, names }: Example, literal: Code): boolean {
  const text = lowerValue(literal);
  const isHeld = (piece: string): boolean =>
    values.has(piece) ||
    names.has(piece) ||
    values.has(String(Math.abs(Number(piece)))) ||
    /^(true|false|null|none)$/.test(piece);
  return [JOINERS, /[\s/_x*+-]+/].some((joiner) => {
    const pieces = text.split(joiner).flatMap((piece) => piece.trim() || []);
    return pieces[0] !== text && pieces.some((piece) => !names.has(piece)) && pieces.every(isHeld);
  });
}

/** Whether a test holds an answer, apart from the inputs in `used`. It need not check every part of a long one. */
export function expects(example: Example, answer: readonly Code[], used: readonly Code[] = []): boolean {
  const inputs = used.map(lowerValue);
  const telling = tellingPartsOf(answer);
  const isHeld = (value: string): boolean => (example.values.get(value) ?? 0) > Number(inputs.includes(value));
  const held = telling.filter((literal) => isHeld(lowerValue(literal)));
  const isConcatenated = answer.length > 1 && isHeld(answer.map(lowerValue).join(''));
  return isConcatenated || (held.length > 0 && held.length * 2 >= telling.length);
}

/** Its literals that are not 0, 1 or empty. Keys are left out, and a letter can be an answer. */
export function tellingPartsOf(answer: readonly Code[]): Code[] {
  const isKey = (literal: Code): boolean => literal.parent?.kind === 'pair' && literal.parent.children[0] === literal;
  const values = answer.filter((literal) => !isKey(literal));
  return values.filter((literal) => !isTrivial(literal) || /\p{L}/u.test(literalValue(literal)) || values.length > 2);
}
