import { type ParseError, parse as parseJson, printParseErrorCode } from 'jsonc-parser';
import { parseDocument } from 'yaml';
import { MAX_TASKS } from '../../../schemas/list.js';
import { SetupError } from '../../support/errors.js';
import { oneLine, quote } from '../../support/text.js';
import { readMarkdown } from './markdown.js';
import { readPrd } from './prd.js';
import type { Task, WrittenList } from './task.js';
import { readYamlList } from './yaml.js';

/** A list's tasks, checked and in order. The file's name tells JSON and YAML from Markdown. */
export function parseTaskList(name: string, written: string): WrittenList {
  const list = readAsItsKind(name, written.replace(/\r\n?/g, '\n'));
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

function readAsItsKind(name: string, text: string): WrittenList {
  const format = formatOf(name);
  if (format === 'markdown') return readMarkdown(text);
  const document = format === 'yaml' ? yamlIn(text) : jsonIn(text);
  if (document === null || document === undefined) return { tasks: [] };
  return Object.hasOwn(document, 'userStories') ? readPrd(document) : readYamlList(document);
}

function jsonIn(text: string): unknown {
  const errors: ParseError[] = [];
  const document: unknown = parseJson(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return document;
  const line = text.slice(0, error.offset).split('\n').length;
  throw new SetupError(`Line ${line} is not valid JSON: ${printParseErrorCode(error.error)}.`);
}

function yamlIn(text: string): unknown {
  const document = parseDocument(text, { merge: true });
  const [error] = document.errors;
  if (!error) return document.toJS();
  throw new SetupError(`It is not valid YAML: ${oneLine(error.message.split(':\n')[0] ?? '')}.`);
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
