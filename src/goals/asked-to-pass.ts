import { posix } from 'node:path';

/** A test that fails before the work begins. */
export interface FailingTest {
  name: string;
  path?: string;
}

// "Make sure that the tests pass" and "All tests pass" close most tasks, and ask only that nothing breaks.
const MAKE = String.raw`\b(?:make|get|turn)\b(?! sure| certain)`;
const MEND = String.raw`\b(?:fix|repair|unbreak|resolve|clear)\b`;
const GREEN = String.raw`(?:pass|passes|passing|green|succeed|clean)\b`;
const SUITE = String.raw`(?:tests?|specs?|suite|ci)\b`;
const FEW_WORDS = String.raw`(?:\S{1,100} ){0,3}`;
const NO_NEW_TEST = String.raw`(?:(?!(?:and|with|an?|add|write) )[^\s,;]{1,100} ){0,3}`;

const ASKS_FOR_TESTS = new RegExp(
  [
    `${MAKE} ${FEW_WORDS}${SUITE} ${FEW_WORDS}${GREEN}`,
    `${MEND} ${NO_NEW_TEST}${SUITE}`,
    `\\b${SUITE} ${FEW_WORDS}(?:(?:is|are) (?:failing|broken|red)|fails?(?= ?$| since| on| with)|failures?)\\b`,
    `\\b(?:the|all) (?:failing|broken|red) ${FEW_WORDS}${SUITE}`,
  ].join('|'),
);
const SPEAKS_OF_PASSING = /\b(?:pass|green|fail|fix|repair|broken)/;
const FILLER =
  /^(?:test|spec|suite|make|pass|passe|passing|green|fail|failing|failure|broken|fix|the|that|and|for|with|are|src|lib)$/;

/**
 * The failing tests that a task asks to have pass. It may name them, or their files, or ask for "the failing tests",
 * which means all of them unless its other words point to some.
 */
export function askedToPass<T extends FailingTest>(task: string, tests: readonly T[]): T[] {
  const sentences = sentencesOf(task);
  const requests = sentences.filter((sentence) => ASKS_FOR_TESTS.test(sentence));
  const isNamed = ({ name, path }: T): boolean => {
    const names = [name.toLowerCase(), ...(path ? [posix.basename(path).toLowerCase()] : [])];
    return sentences.some((sentence) => SPEAKS_OF_PASSING.test(sentence) && names.some((one) => has(sentence, one)));
  };
  const meantBy = (request: string): readonly T[] => {
    const words = wordsOf(request);
    const some = tests.filter(({ name, path = '' }) => wordsOf(`${name} ${path}`).some((word) => words.includes(word)));
    return some.length === 0 || /\b(?:all|every|whole)\b/.test(request) ? tests : some;
  };
  const meant = new Set(requests.flatMap(meantBy));
  return tests.filter((test) => meant.has(test) || isNamed(test));
}

/** Whether a task asks for a check to pass, as "Fix the lint errors" and "Make typecheck pass" do. */
export function asksForCheck(task: string, check: string): boolean {
  // "types", "test-typescript" and "type errors" have this much in common.
  const stem = /\b(?!test|check)[a-z]{1,4}/.exec(check.toLowerCase())?.[0] ?? 'check';
  const name = `(?:\\S{0,20}${stem}\\S{0,20}|ci|checks)`;
  const faults = '(?:$|errors?|warnings?|failures?|issues?|problems?|violations?|checks?|step|job)';
  const asks = new RegExp(`${MAKE} ${FEW_WORDS}${name} ${FEW_WORDS}${GREEN}|${MEND} ${FEW_WORDS}${name} ?${faults}`);
  return sentencesOf(task).some((sentence) => asks.test(sentence));
}

function sentencesOf(text: string): string[] {
  const parts = text.toLowerCase().split(/\n|[.!?](?=\s|$)/);
  return parts.map((part) => part.replace(/[`*]/g, '').replace(/\s+/g, ' ').trim());
}

function has(sentence: string, name: string): boolean {
  const at = name === '' ? -1 : sentence.indexOf(name);
  return at >= 0 && !/\w/.test((sentence[at - 1] ?? '') + (sentence[at + name.length] ?? ''));
}

function wordsOf(text: string): string[] {
  const words = text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  return words.map((word) => word.replace(/s$/, '')).filter((word) => !FILLER.test(word));
}
