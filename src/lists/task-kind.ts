import type { TaskKind } from '../../schemas/list.js';

export interface TaskWords {
  title: string;
  detail?: string;
  /** What a key of the list says. */
  kind?: TaskKind;
}

/** The kind that a word such as `docs`, `fix` or `Manual` names. */
export function kindNamed(word: string): TaskKind | undefined {
  const kinds: Record<string, TaskKind> = {
    behaviour: 'behaviour',
    fix: 'behaviour',
    feat: 'behaviour',
    refactor: 'refactor',
    test: 'tests',
    tests: 'tests',
    docs: 'docs',
    chore: 'chore',
    manual: 'manual',
  };
  return new Map(Object.entries(kinds)).get(word.trim().toLowerCase());
}

/** What the list says, or else what the task's first words say beyond doubt, or else `behaviour`. */
export function kindOfTask({ title, kind }: TaskWords): TaskKind {
  return kind ?? kindNamed(/^(\w+):/.exec(title)?.[1] ?? '') ?? 'behaviour';
}
