import type { Holdout, HoldoutFeedback } from '../../../schemas/holdout.js';
import type { Criterion } from '../../../schemas/turn.js';

export interface Task {
  id: string;
  title: string;
  detail: string;
  /** What the list says besides its tasks, as far as it bears on this one. */
  introduction: string;
  /** The headings that it stands under. They tell apart two tasks that say the same. */
  section: string[];
  ticked: boolean;
  /** The ids of the tasks that it needs. */
  after: string[];
  criteria?: Criterion[];
  /** The files, or their folder as the list names it. */
  holdout?: Holdout | string;
  holdoutFeedback?: HoldoutFeedback;
  allowTestChanges?: string[];
}

export interface WrittenList {
  title?: string;
  /** In the order in which they are done. */
  tasks: Task[];
}

export function textOf({ title, detail }: Task): string {
  return paragraphs(title, detail);
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts
    .flatMap((part) => (typeof part === 'string' && part.trim() ? part.replace(/^\s*\n/, '').trimEnd() : []))
    .join('\n\n');
}

/** A text's first line, and the rest. */
export function splitTitle(text: string): Pick<Task, 'title' | 'detail'> {
  const [title = '', ...rest] = text.trim().split('\n');
  return { title: title.trim(), detail: paragraphs(rest.join('\n')) };
}
