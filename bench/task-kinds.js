// Shows how well the kinds of tasks are read: how many behaviour tasks get a weaker kind, and how many others are recognised.
// Usage: node bench/task-kinds.js FILE
// Each line of FILE is JSON: {"title": "…", "detail": "…", "kind": "docs"}, where `kind` is the task's true kind.
import { readFile } from 'node:fs/promises';
import { kindOfTask } from '#src/lists/task-kind.js';
import { oneLine } from '#src/support/text.js';

const KINDS = ['behaviour', 'refactor', 'tests', 'docs', 'chore', 'manual'];

function fail(message) {
  console.error(message);
  process.exit(2);
}

function taskOn(line, number) {
  try {
    const { title, detail, kind } = JSON.parse(line);
    if (typeof title !== 'string') throw new Error('It has no title.');
    if (!KINDS.includes(kind)) throw new Error(`Its kind must be one of ${KINDS.join(', ')}.`);
    return { title, kind, read: kindOfTask({ title, detail: detail ?? '' }) };
  } catch (error) {
    return fail(`Line ${number}: ${error.message}`);
  }
}

function share(tasks, holds) {
  const count = tasks.filter(holds).length;
  return `${count} of ${tasks.length}${tasks.length > 0 ? ` (${((100 * count) / tasks.length).toFixed(1)}%)` : ''}`;
}

const file = process.argv[2] ?? fail('Usage: node bench/task-kinds.js FILE');
const text = await readFile(file, 'utf8').catch((error) => fail(error.message));
const tasks = text.split('\n').flatMap((line, at) => (line.trim() ? taskOn(line.trim(), at + 1) : []));

for (const { title, kind, read } of tasks) {
  if (read !== kind) console.log(`${kind} read as ${read}: ${oneLine(title, 120)}`);
}
console.log(`\n${tasks.length} tasks`);
for (const kind of KINDS) {
  const some = tasks.filter((task) => task.kind === kind);
  const weaker = share(some, ({ read }) => read !== kind && read !== 'behaviour');
  if (kind === 'behaviour') console.log(`behaviour: ${weaker} got a weaker kind`);
  else console.log(`${kind}: ${share(some, ({ read }) => read === kind)} recognised, ${weaker} got another weak kind`);
}
