import type { TaskKind } from '../../schemas/list.js';

export interface OpenTask {
  id: string;
  kind: TaskKind;
  title: string;
  /** The ids of the tasks that it needs. */
  after: readonly string[];
}

const STORY = /\[US[- ]?\d+\]/i;
const SAYS_SO = /\b(?:failing|fail first|tests? first|red|tdd)\b/i;
// What nearly every task says, whatever it is about.
const FILLER = new Set(
  'add writ creat implement mak build test spec unit integration contract fail first src lib the for and with that from new all'
    .split(' ')
    .map(stemOf),
);

/**
 * The later task that is to write the code for a task's tests, if the list seems to ask for tests first. It is sought among
 * the tasks that need this one, or else those of its story, or else all, and is the one whose title has most in common.
 */
export function taskWithTheCode<T extends OpenTask>(tests: T, later: readonly T[]): T | undefined {
  if (tests.kind !== 'tests') return undefined;
  const all = later.filter(({ kind }) => kind === 'behaviour');
  const story = storyOf(tests);
  const needing = all.filter(({ after }) => after.includes(tests.id));
  // A story's tests need only pass once the whole story is done.
  const ofStory = all.filter((task) => story && storyOf(task) === story).reverse();
  const near = needing.length > 0 ? needing : ofStory;
  const words = wordsOf(tests.title);
  const shared = (task: T): number => [...wordsOf(task.title)].filter((word) => words.has(word)).length;
  const [best] = (near.length > 0 ? near : all).toSorted((a, b) => shared(b) - shared(a));
  return best && (near.length > 0 || shared(best) > 0 || SAYS_SO.test(tests.title)) ? best : undefined;
}

function storyOf({ title }: OpenTask): string | undefined {
  return STORY.exec(title)?.[0].toUpperCase();
}

function wordsOf(title: string): Set<string> {
  const words = title.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ').match(/\p{L}{3,}/gu) ?? [];
  return new Set(words.map(stemOf).filter((word) => !FILLER.has(word)));
}

/** So that "saving", "saves" and "save" are one word. */
function stemOf(word: string): string {
  return word.toLowerCase().replace(/(?<=...)(?:ing|ed|es|s|e)$/, '');
}
