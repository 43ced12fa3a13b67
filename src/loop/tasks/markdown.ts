import { type Line, linesOf } from './markdown-lines.js';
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
