import type { Language } from './languages.js';

export interface Statement {
  /** Masked code, with spaces only where they part words. One that opens a block in braces ends in `{`. */
  text: string;
  /** How many blocks it is in. */
  depth: number;
  /** The statement that opens its block. */
  parent?: Statement;
}

const PIECE = /[^{}()[\];\n]+|./gs;
// After these a brace opens an object or a pattern, and not a block.
const OBJECT_SIGN = /[,([=:?<]$/;
const OBJECT_WORD = /^\s{0,200}(export |import )?(return|import|export|const|let|var|type) ?$/;

/** Drops the spaces that part no words, and no operators that would otherwise merge. */
export function tighten(code: string): string {
  return code
    .replace(/[ \t\n\f\v]{2,}|[\t\n\f\v]/g, ' ')
    .replace(/ (?:(?<![\w$\x80-\xff] )|(?![\w$\x80-\xff]))(?!(?<=\+ )\+|(?<=- )-|(?<=& )&)/g, '');
}

/** Turns widths of indentation into depths, so that re-indenting a whole file changes nothing. */
export function depthGauge(): (line: string) => number {
  const widths: number[] = [];
  return (line) => {
    const width = line.length - line.trimStart().length;
    while ((widths.at(-1) ?? -1) > width) widths.pop();
    if (widths.at(-1) !== width) widths.push(width);
    return widths.length - 1;
  };
}

/** Masked code as statements, however they were spread over lines. Docstrings are left out. */
export function statementsOf(code: string, { layout, docstring }: Language): Statement[] {
  const hasBraces = layout === 'free' || layout === 'words';
  const gauge = depthGauge();
  const statements: Statement[] = [];
  const open: ('block' | 'bracket')[] = [];
  let depth = 0;
  let pending = '';
  let tail = '';
  let startsLine = true;

  function finish(): void {
    const text = tighten(pending);
    if (text && startsLine && !hasBraces) depth = gauge(pending);
    if (text && !docstring?.test(text)) {
      let parent = statements.at(-1);
      while (parent && parent.depth >= depth) parent = parent.parent;
      statements.push({ text, depth, parent });
    }
    pending = tail = '';
  }

  for (const piece of code.replaceAll('\\\n', ' ').match(PIECE) ?? []) {
    if ((piece === '\n' || piece === ';') && open.at(-1) !== 'bracket') {
      finish();
      startsLine = piece === '\n';
      continue;
    }
    if (piece === '{' && hasBraces && !OBJECT_SIGN.test(tail) && !(pending.length < 250 && OBJECT_WORD.test(pending))) {
      // A brace on a line of its own belongs to the line above.
      if (!tail && statements.at(-1)?.depth === depth) pending = statements.pop()?.text ?? '';
      pending += '{';
      finish();
      open.push('block');
      depth++;
      continue;
    }
    if (piece === '(' || piece === '[' || piece === '{') open.push('bracket');
    else if ((piece === ')' || piece === ']' || piece === '}') && open.pop() === 'block') {
      finish();
      depth--;
    }
    pending += piece;
    tail = piece.trimEnd().slice(-1) || tail;
  }
  finish();
  return statements;
}

/** The index just past the block that the statement at `index` opens. */
export function blockEnd(statements: readonly Statement[], index: number): number {
  const depth = statements[index]?.depth ?? 0;
  let end = index + 1;
  while ((statements[end]?.depth ?? -1) > depth) end++;
  return end;
}

/** The statements of `these` that `those` lack, wherever they stand. */
export function surplus(
  these: readonly Statement[],
  those: readonly Statement[],
  keyOf = ({ text }: Statement): string => text,
): Statement[] {
  const counts = new Map<string, number>();
  for (const key of those.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return these.filter((statement) => {
    const key = keyOf(statement);
    const count = counts.get(key) ?? 0;
    if (count > 0) counts.set(key, count - 1);
    return count === 0;
  });
}

/** A key by which the same statement in another block is another statement. */
export function inItsBlock({ text, parent }: Statement): string {
  return `${parent?.text.slice(0, 100) ?? ''}\n${text}`;
}
