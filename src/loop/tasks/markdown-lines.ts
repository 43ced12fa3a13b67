import { marked, type Token } from 'marked';
import { SetupError } from '../../support/errors.js';
import { quote } from '../../support/text.js';

/** A line of a checklist. People indent and bullet more freely than Markdown allows, so lists are read by the line. */
export interface Line {
  kind: 'heading' | 'item' | 'text' | 'code' | 'blank';
  raw: string;
  /** Without its bullet, box or hashes. */
  text: string;
  /** A heading's level, or the column at which another line begins. */
  depth: number;
  box?: 'open' | 'ticked';
}

const BULLET = /^(?:[-*+•◦▪▫●○‣·–—]|\(?\d{1,4}(?:\.\d+)*[.)]|[a-z][.)])(?:\s+|(?=\[)|$)/u;
const BOX = /^(?:\\?\[\s*([xX✓✔√✅]?)\uFE0F?\s*\\?\](?![(:]|\[[^\]]*\](?!\s))|([☐⬜])\uFE0F?|([☑☒✅])\uFE0F?)\s*/u;
const ODD_BOX = /^\[[-~/>?!*+.o]\]\s/;
const FENCE = /^(`{3,}|~{3,})[^`]*$/;
const FRONT_MATTER = /^---\n(?:[\w-]+:.*\n)(?:.*\n)*?---\n/;
const TAB_COLUMNS = 4;

export function linesOf(markdown: string): Line[] {
  return marked.lexer(markdown.replace(FRONT_MATTER, '')).flatMap((token, at, all) => {
    // The lexer may hand a line's end to the next token.
    const raw = at > 0 && !all[at - 1]?.raw.endsWith('\n') ? token.raw.replace(/^[ \t]*\n/, '') : token.raw;
    return raw === '' ? [] : linesOfToken(token, raw.replace(/\n$/, ''));
  });
}

function linesOfToken(token: Token, raw: string): Line[] {
  if (token.type === 'hr') return [];
  const isUnderlinedList = token.type === 'heading' && !raw.trimStart().startsWith('#') && BOX.test(token.text);
  if (token.type === 'heading' && !isUnderlinedList) {
    const { text, box } = readItem(token.text);
    return [{ kind: 'heading', raw, text: box ? text : token.text, depth: token.depth, box }];
  }
  const lines: Line[] = [];
  let closer: string | undefined;
  for (const line of (isUnderlinedList ? token.text : raw).split('\n') as string[]) {
    const text = line.trim();
    const depth = (/^\s*/.exec(line)?.[0] ?? '').replaceAll('\t', ' '.repeat(TAB_COLUMNS)).length;
    const opens = closer ? undefined : (FENCE.exec(text)?.[1] ?? (text.startsWith('<!--') ? '-->' : undefined));
    const inside = closer ?? opens;
    if (inside === '-->') closer = text.includes(inside) ? undefined : inside;
    else if (inside) {
      lines.push({ kind: 'code', raw: line, text, depth });
      closer = closer && text.startsWith(closer) ? undefined : inside;
    } else lines.push({ raw: line, depth, ...readItem(text) });
  }
  return lines;
}

function readItem(line: string): Pick<Line, 'kind' | 'text' | 'box'> {
  if (line === '') return { kind: 'blank', text: '' };
  const rest = line.replace(BULLET, '');
  const [found, mark, , tickedSign] = BOX.exec(rest) ?? [];
  if (found) return { kind: 'item', text: rest.slice(found.length), box: mark || tickedSign ? 'ticked' : 'open' };
  if (rest !== line && ODD_BOX.test(rest)) {
    throw new SetupError(`It is not clear whether ${quote(line, 80)} is done. Write [ ] or [x].`);
  }
  return { kind: rest === line ? 'text' : 'item', text: rest };
}
