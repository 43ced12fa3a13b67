import { relative } from 'node:path';
import { applyEdits, findNodeAtLocation, modify, parseTree } from 'jsonc-parser';
import { isMap, isScalar, isSeq, type Node, parseDocument } from 'yaml';
import type { ListedTask } from '../../../schemas/list.js';
import { isTheTip } from '../../lists/train.js';
import { unlessThrown } from '../../support/errors.js';
import { oneLine } from '../../support/text.js';
import { editTree } from '../replay.js';
import type { ListRun } from './list-run.js';
import { formatOf, parseTaskList } from './parse.js';
import { type KeyedTask, withKeys } from './task.js';

const OPEN_BOX = /\[[ \t\u00A0]*(?=\\?\])|[☐⬜]/gu;

/** Where the branch has the list, one commit ticks the tasks that have landed. It waits where the owner is editing the file. */
export async function tickLanded(run: ListRun, landed: readonly ListedTask[]): Promise<void> {
  const { checkout } = run.session;
  const { file, branch } = run.terms;
  if (landed.length === 0 || !checkout.contains(file.realPath)) return;
  const path = relative(checkout.root, file.realPath);
  const tip = await branch.tip();
  if (run.tasks.some((task) => isTheTip(task, tip))) return;
  const [, mode = '', id = ''] =
    /^(100\d+) blob (\w+)/.exec(await checkout.read(['--literal-pathspecs', 'ls-tree', tip, '--', path])) ?? [];
  if (!id) return;
  const bytes = await checkout.bytes(['cat-file', 'blob', id]);
  let text = bytes.toString();
  if (!Buffer.from(text).equals(bytes)) return;
  const open = tasksIn(file.path, text).filter(({ ticked }) => !ticked);
  const ticked = landed.filter(({ key }) => {
    const next = open.some(({ keys }) => keys.includes(key)) && withTick(file.path, text, key);
    text = next || text;
    return next;
  });
  if (ticked.length === 0) return;
  const blob = await checkout.read(['hash-object', '-w', '--stdin'], { input: text });
  const tree = await editTree(checkout, tip, [{ mode, id: blob, path: Buffer.from(path) }]);
  const subject = `chore: tick off ${ticked.length === 1 ? 'task' : 'tasks'} ${oneLine(ticked.map((task) => task.id).join(', '), 50)}`;
  await branch.fastForward(tip, await checkout.commitTree(tree, [tip], subject, { asUser: true }));
}

/** The list's text with one task ticked. Each edit that could do so is read back, so nothing else ever changes. */
export function withTick(name: string, text: string, key: string): string | undefined {
  const tasks = tasksIn(name, text);
  const task = tasks.find(({ keys }) => keys.includes(key));
  if (!task || task.ticked) return undefined;
  const wanted = JSON.stringify(tasks.map((one) => (one === task ? { ...one, ticked: true } : one)));
  const edits = { json: jsonEdits, yaml: yamlEdits, markdown: boxEdits }[formatOf(name)](text);
  // Reading a long list back takes a while, so the likely edits come first.
  const isLikely = ({ near }: Edit): number => Number(near.includes(task.title.slice(0, 40)));
  for (const { apply } of edits.toSorted((a, b) => isLikely(b) - isLikely(a))) {
    const edited = apply();
    if (JSON.stringify(tasksIn(name, edited)) === wanted) return edited;
  }
  return undefined;
}

interface Edit {
  near: string;
  apply(): string;
}

function tasksIn(name: string, text: string): KeyedTask[] {
  return unlessThrown(() => withKeys(parseTaskList(name, text.replace(/^\uFEFF/, '')).tasks)) ?? [];
}

const spliced = (text: string, from: number, to: number, put: string): string =>
  text.slice(0, from) + put + text.slice(to);

function boxEdits(text: string): Edit[] {
  return [...text.matchAll(OPEN_BOX)].map(({ index, 0: box }) => ({
    near: text.slice(index, index + 60),
    apply: () => spliced(text, index, index + box.length, box.startsWith('[') ? '[x' : '☑'),
  }));
}

function jsonEdits(text: string): Edit[] {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const places = [['userStories'], ['tasks'], []].map((path) => ({
    path,
    list: root && findNodeAtLocation(root, path),
  }));
  const { path = [], list } = places.find((place) => place.list?.type === 'array') ?? {};
  return (list?.children ?? []).map(({ type, offset, length, value }, at) => {
    const flag = path[0] === 'userStories' ? 'passes' : 'done';
    const [place, put] = type === 'object' ? [[...path, at, flag], true] : [[...path, at], { task: value, done: true }];
    return { near: text.slice(offset, offset + length), apply: () => applyEdits(text, modify(text, place, put, {})) };
  });
}

/** By place in the text, since writing the document out again would restyle it. */
function yamlEdits(text: string): Edit[] {
  const lines = text.replace(/\r(?!\n)/g, '\n');
  const lineEnd = /\r\n?/.exec(text)?.[0] ?? '\n';
  const document = parseDocument(lines, { merge: true });
  const list = document.get('userStories', true) ?? document.get('tasks', true) ?? document.contents;
  const flag = document.has('userStories') ? 'passes' : 'done';
  return (isSeq<Node>(list) ? list.items : []).map((item) => {
    const [start = 0, end = 0] = item.range ?? [];
    function apply(): string {
      if (!isMap(item)) {
        const rest = text.slice(start, end).match(/\s*$/)?.[0];
        return spliced(text, start, end, `{ task: ${JSON.stringify(item.toJSON())}, done: true }${rest}`);
      }
      const known = item.get(flag, true) ?? item.get('completed', true);
      if (isScalar(known) && known.range) return spliced(text, known.range[0], known.range[1], 'true');
      if (item.flow) return spliced(text, start + 1, start + 1, ` ${flag}: true,`);
      const margin = ' '.repeat(start - lines.lastIndexOf('\n', start) - 1);
      return spliced(text, start, start, `${flag}: true${lineEnd}${margin}`);
    }
    return { near: text.slice(start, end), apply };
  });
}
