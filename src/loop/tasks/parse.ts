import { MAX_TASKS } from '../../../schemas/list.js';
import { SetupError } from '../../support/errors.js';
import { oneLine, quote } from '../../support/text.js';
import { readMarkdown } from './markdown.js';
import { readStructured } from './structured.js';
import type { Task, WrittenList } from './task.js';

/** A list's tasks, checked and in order. The file's name tells JSON and YAML from Markdown. */
export function parseTaskList(name: string, written: string): WrittenList {
  const [format, text] = [formatOf(name), written.replace(/\r\n?/g, '\n')];
  const list = format === 'markdown' ? readMarkdown(text) : readStructured(format, text);
  const { tasks } = list;
  if (tasks.length === 0)
    throw new SetupError('It has no tasks. In Markdown, a task is a line such as "- [ ] Add tips".');
  if (tasks.length > MAX_TASKS) throw new SetupError(`It has ${tasks.length} tasks, and ${MAX_TASKS} is the most.`);
  const ids = new Set<string>();
  for (const { id, title } of tasks) {
    if (!/^\P{Cc}{1,100}$/u.test(id)) throw new SetupError(`The id ${quote(id)} must be one short line.`);
    if (!title) throw new SetupError(`The task ${quote(id)} says nothing. Give it a title.`);
    if (ids.has(id)) throw new SetupError(`Two tasks have the id ${quote(id)}.`);
    ids.add(id);
  }
  return { ...list, tasks: inOrder(tasks) };
}

export function formatOf(name: string): 'json' | 'yaml' | 'markdown' {
  if (/\.jsonc?$/i.test(name)) return 'json';
  return /\.ya?ml$/i.test(name) ? 'yaml' : 'markdown';
}

/** The list's own order, but that a task waits for those that it comes after. */
function inOrder(tasks: readonly Task[]): Task[] {
  for (const { id, after } of tasks) {
    const unknown = after.find((needed) => !tasks.some((task) => task.id === needed));
    if (unknown !== undefined)
      throw new SetupError(`The task ${quote(id)} comes after ${quote(unknown)}, which is no task's id.`);
  }
  const placed = new Map<string, Task>();
  while (placed.size < tasks.length) {
    const left = tasks.filter(({ id }) => !placed.has(id));
    const next = left.find(({ after }) => after.every((id) => placed.has(id)));
    if (!next)
      throw new SetupError(`These tasks wait for each other: ${oneLine(left.map(({ id }) => id).join(', '))}.`);
    placed.set(next.id, next);
  }
  return [...placed.values()];
}
