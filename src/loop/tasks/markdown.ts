import { marked, type Token } from 'marked';
import { SetupError } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { paragraphs, splitTitle, type Task, type WrittenList } from './task.js';

interface Section {
  heading?: Line;
  parent?: Section;
  /** All but its tasks. */
  lines: Line[];
  hasTasks: boolean;
}

interface Entry {
  first: Line;
  rest: Line[];
  section: Section;
  /** The plain bullets that it is nested under. */
  groups: Line[];
}

/** Each outermost checkbox is a task, and what is nested under it is its detail. With no box anywhere, each bullet is. */
export function readMarkdown(markdown: string): WrittenList {
  const lines = linesOf(markdown);
  const hasBoxes = lines.some(({ box }) => box);
  const isTask = (line: Line): boolean => (hasBoxes ? Boolean(line.box) : line.kind === 'item');
  const root: Section = { lines: [], hasTasks: true };
  const sections = [root];
  const entries: Entry[] = [];
  let section = root;
  let open: Entry | undefined;
  let groups: Line[] = [];

  for (const line of lines) {
    if (open && continues(open, line)) {
      open.rest.push(line);
      continue;
    }
    open = undefined;
    if (line.kind === 'heading') {
      while (section.parent && (section.heading?.depth ?? 0) >= line.depth) section = section.parent;
      groups = [];
    } else if (line.kind !== 'blank') groups = groups.filter(({ depth }) => depth + 1 < line.depth);
    if (isTask(line)) {
      open = { first: line, rest: [], section, groups };
      entries.push(open);
      for (const holder of lineageOf(section)) holder.hasTasks = true;
    } else if (line.kind === 'heading') {
      section = { heading: line, parent: section, lines: [line], hasTasks: false };
      sections.push(section);
    } else {
      section.lines.push(line);
      if (line.kind === 'item') groups = [...groups, line];
    }
  }

  const allGroups = new Set(entries.flatMap((entry) => entry.groups));
  const tasks = entries
    .map((entry) => taskOf(entry, introductionFor(entry, sections, allGroups)))
    .filter(({ title }) => title)
    .map((task, at) => ({ ...task, id: String(at + 1) }));
  return { title: sections[1]?.heading?.depth === 1 ? sections[1].heading.text : undefined, tasks };
}

function continues({ first, rest }: Entry, line: Line): boolean {
  if (line.kind === 'heading') return first.kind === 'heading' && line.depth > first.depth;
  if (first.kind === 'heading' || line.kind === 'blank' || line.kind === 'code') return true;
  // One column is a slip of the hand, and no nesting.
  if (line.kind === 'item') return line.depth > first.depth + 1;
  return line.depth > first.depth || rest.at(-1)?.kind !== 'blank';
}

function lineageOf(section: Section): Section[] {
  return section.parent ? [...lineageOf(section.parent), section] : [section];
}

/** The text of the sections that hold the task, and of those with no tasks, such as notes, that stand beside them. */
function introductionFor(entry: Entry, sections: readonly Section[], allGroups: ReadonlySet<Line>): string {
  const own = lineageOf(entry.section);
  const bearsOnIt = (section: Section): boolean =>
    lineageOf(section).every((holder) => own.includes(holder) || !holder.hasTasks);
  const isKept = (line: Line): boolean => !allGroups.has(line) || entry.groups.includes(line);
  const textOf = ({ lines }: Section): string =>
    lines
      .filter(isKept)
      .map(({ raw }) => raw.trimEnd())
      .join('\n')
      .replace(/\n{3,}/g, '\n\n');
  return paragraphs(...sections.filter(bearsOnIt).map(textOf));
}

function taskOf({ first, rest, section, groups }: Entry, introduction: string): Omit<Task, 'id'> {
  const margins = rest.flatMap(({ raw }) => (raw.trim() ? raw.search(/\S/) : []));
  const margin = margins.reduce((least, one) => Math.min(least, one), Number.POSITIVE_INFINITY);
  const headings = lineageOf(section).flatMap(({ heading }) => heading ?? []);
  return {
    ...splitTitle([first.text, ...rest.map(({ raw }) => raw.slice(margin).trimEnd())].join('\n')),
    introduction,
    section: [...headings, ...groups].map(({ text }) => text),
    ticked: first.box === 'ticked',
    after: [],
  };
}

/** A line of a checklist. People indent and bullet more freely than Markdown allows, so lists are read by the line. */
interface Line {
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

function linesOf(markdown: string): Line[] {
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
