import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type ParseError, parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { type SyntaxNode, withSyntaxTree } from '../../../project/syntax/parse.js';

/** The name of a file that lists what a check lets pass. */
export const EXCEPTIONS = /ignore|allow|baseline|exclu|skip|whitelist|exception|threshold|suppress|known|todo/i;

const PARSERS: Record<string, (text: string) => unknown> = {
  '.json': parseStrictly,
  '.jsonc': parseStrictly,
  '.toml': parseToml,
  '.yaml': (text) => parseYaml(text, { logLevel: 'error' }),
  '.yml': (text) => parseYaml(text, { logLevel: 'error' }),
};

/**
 * Whether a settings file was only laid out afresh, or a list of exceptions only got shorter. The check itself may
 * demand either, so the base's version would fail honest work.
 */
export async function isHarmlessEdit(path: string, before: string, after: string): Promise<boolean> {
  if (!before || !after) return false;
  const isExceptions = EXCEPTIONS.test(posix.basename(path));
  const [was, is] = [dataOf(path, before), dataOf(path, after)];
  if (was !== undefined && is !== undefined) {
    return isDeepStrictEqual(was, is) || (/baseline|suppress/i.test(posix.basename(path)) && isWithin(is, was));
  }
  const [oldTokens, newTokens] = [
    await withSyntaxTree(path, before, tokensOf),
    await withSyntaxTree(path, after, tokensOf),
  ];
  if (oldTokens !== undefined) return oldTokens.length > 0 && isDeepStrictEqual(oldTokens, newTokens);
  return isExceptions && onlyLostLines(before, after);
}

function dataOf(path: string, text: string): unknown {
  try {
    return PARSERS[posix.extname(path)]?.(text);
  } catch {
    return undefined;
  }
}

function parseStrictly(text: string): unknown {
  const errors: ParseError[] = [];
  const data = parseJson(text, errors, { allowTrailingComma: true });
  // The parser would take this key for a prototype, and hide what is under it.
  return errors.length > 0 || text.includes('__proto__') ? undefined : data;
}

/** Fewer entries, and lower counts. */
function isWithin(part: unknown, whole: unknown): boolean {
  if (typeof part === 'number' && typeof whole === 'number') return part <= whole;
  if (Array.isArray(part) && Array.isArray(whole)) {
    const known = new Set(whole.map((item) => JSON.stringify(item)));
    return part.length <= whole.length && part.every((item) => known.has(JSON.stringify(item)));
  }
  if (!part || !whole || typeof part !== 'object' || typeof whole !== 'object') return part === whole;
  return Object.entries(part).every(([key, value]) => isWithin(value, (whole as Record<string, unknown>)[key]));
}

function onlyLostLines(before: string, after: string): boolean {
  // A `!` takes a file back in, so such a list's order and every line of it count.
  if (/^!/m.test(before)) return false;
  const known = new Set(before.split('\n'));
  return after.split('\n').every((line) => known.has(line));
}

/** The shape and words of code, without comments, quotes, commas and semicolons. None where it does not parse. */
function tokensOf(root: SyntaxNode): string[] {
  const tokens: string[] = [];
  const pending = root.hasError ? [] : [{ node: root, depth: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node, depth } = next;
    const isStyle = /^[,;"']$/.test(node.type) || (node.type.includes('comment') && !node.text.startsWith('#!'));
    if (isStyle) continue;
    // Some grammars give the plain text of a string no node of its own.
    const isWhole = node.childCount === 0 || /string_content|heredoc/.test(node.type);
    tokens.push(`${depth} ${node.type} ${isWhole ? node.text.replace(/^(\w*)'/, '$1"').replace(/^'+$/, '"') : ''}`);
    if (!isWhole) for (const child of node.children) if (child) pending.push({ node: child, depth: depth + 1 });
  }
  return tokens;
}
