import type { TaskKind } from '../../../schemas/task-kind.js';
import { kindOfTask } from '../../lists/task-kind.js';
import { pairsAmong } from '../../lists/tests-first.js';
import { isOpen, type Task, type WrittenList } from '../../loop/tasks/task.js';
import { counted, oneLine } from '../../support/text.js';
import type { Printer } from '../output.js';

export interface Plan {
  /** In the order of work. */
  tasks: { id: string; title: string; kind: TaskKind; open: boolean }[];
}

/** How many tasks a run names before it starts. */
export const SHORT_PLAN = 20;

export function planOf({ tasks }: WrittenList): Plan {
  return {
    tasks: tasks.map((task) => ({ id: task.id, title: task.title, kind: kindOfTask(task), open: isOpen(task) })),
  };
}

/** The open tasks in the order of work, and then those that are left out. */
export function printPlan(out: Printer, { tasks }: WrittenList, most = tasks.length): void {
  const open = tasks.filter(isOpen).map((task) => ({ ...task, kind: kindOfTask(task) }));
  const leftOut = tasks.filter((task) => task.leftOut);
  const done = tasks.length - open.length - leftOut.length;
  out.line(`Plan: ${counted(open.length, 'open task')}, ${done} done, ${leftOut.length} left out.`, 'bold');
  const pairs = pairsAmong(open);
  const rowOf = ({ id, title }: Task, kind: string, remark?: string): string[] => [
    `  ${oneLine(id, 40)}`,
    kind,
    oneLine(title, 100) + (remark ? ` (${oneLine(remark)})` : ''),
  ];
  const codeFor = ({ id }: Task): string | undefined =>
    pairs.has(id) ? `its code may come in task ${pairs.get(id)}` : undefined;
  const rows = [
    ...open.map((task) => rowOf(task, task.kind, codeFor(task))),
    ...leftOut.map((task) => rowOf(task, 'left out', task.leftOut)),
  ];
  out.table(rows.slice(0, most));
  if (rows.length > most) out.line(`  … and ${rows.length - most} more, which --dry-run lists.`);
}
