import { digest } from '../../support/digest.js';
import { type Task, textOf } from './task.js';

export interface KeyedTask extends Task {
  /** The key for a new task comes first. Any of them finds a stored one. */
  keys: [string, ...string[]];
}

const KEY_LENGTH = 10;

/** Names each task by what it says. Its place counts only among tasks that say the same. */
export function withKeys(tasks: readonly Task[]): KeyedTask[] {
  const said = tasks.map((task) => withoutLayout(textOf(task)));
  const placed = tasks.map(({ section }, at) => JSON.stringify([said[at], withoutLayout(section.at(-1) ?? '')]));
  return tasks.map((task, at) => {
    const repeats = placed.slice(0, at).filter((one) => one === placed[at]).length;
    const byPlace = digest([placed[at], repeats], KEY_LENGTH);
    const isUnique = said.filter((one) => one === said[at]).length === 1;
    return { ...task, keys: isUnique ? [digest(said[at], KEY_LENGTH), byPlace] : [byPlace] };
  });
}

/** Spacing, bullets and the ticks of nested boxes are not what a task says. */
function withoutLayout(text: string): string {
  return text
    .normalize()
    .replace(/^[ \t]*(?:[-*+•]|\d+[.)])[ \t]+(?:\[[ xX]?\])?/gm, '')
    .replace(/\s+/g, ' ')
    .trim();
}
