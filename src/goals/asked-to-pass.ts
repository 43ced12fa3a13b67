import { posix } from 'node:path';

/** A test that fails before the work begins. */
export interface FailingTest {
  name: string;
  path?: string;
}

// "Make sure that the tests pass" and "All tests pass" close most tasks, and ask only that nothing breaks.
const MAKE = String.raw`\b(?:make|get|turn)\b(?! sure| certain)`;
const MEND = String.raw`\b(?:fix|repair|unbreak|resolve|clear)\b`;
const GREEN = String.raw`(?:pass|passes|passing|green|succeed|clean|work again|exit 0)\b`;
const TESTS = String.raw`(?:tests?|specs?|suite|ci)\b`;
const PIPELINE = String.raw`(?:ci|build|pipeline|main|master)\b`;
const FEW_WORDS = String.raw`(?:(?!(?:and|with|an?|for|to) )[^\s,;]{1,100} ){0,3}`;
const TO_GREEN = `(?:to |go )?${FEW_WORDS}${GREEN}`;

const ASKS_FOR_TESTS = new RegExp(
  [
    `${MAKE} ${FEW_WORDS}(?:${TESTS}|${PIPELINE}) ${TO_GREEN}`,
    `${MEND} (?:${FEW_WORDS}${TESTS}|(?:the )?${PIPELINE}$)`,
    `\\b${TESTS} ${FEW_WORDS}(?:(?:is|are) (?:failing|broken|red)|fails? (?:since|after|on main))\\b`,
    `\\b(?:the|all) (?:failing|broken|red) ${FEW_WORDS}${TESTS}`,
  ].join('|'),
);
const WRITES_TESTS = new RegExp(`\\b(?:write|add|create) (?:an? )?${FEW_WORDS}(?:tests?|specs?)\\b`);
const BEYOND_ITS_OWN = new RegExp(`\\b(?:all|every|whole|existing|already|old|suite|${PIPELINE})\\b`);
const FORBIDS = /\b(?:do not|don't|never|need not|no need|ignore)\b/;
const SPEAKS_OF_PASSING = /\b(?:pass|green|fail|fix|repair|broken)/;
const FILLER =
  /^(?:test|spec|suite|make|pass|passe|passing|green|fail|failing|failure|broken|fix|the|that|and|for|with|are|src|lib)$/;

/**
 * The failing tests that a task asks to have pass. It may name them, or their files, or ask for "the failing tests", which
 * means all of them unless its other words point to some. Where it has tests of its own, "make the tests pass" means those.
 */
export function askedToPass<T extends FailingTest>(task: string, tests: readonly T[], wasGivenTests = false): T[] {
  const all = sentencesOf(task);
  const sentences = all.filter((sentence) => !WRITES_TESTS.test(sentence));
  const hasOwnTests = wasGivenTests || sentences.length < all.length;
  const isNamed = ({ name, path }: T): boolean => {
    const names = [name.toLowerCase(), ...(path ? [posix.basename(path).toLowerCase()] : [])];
    return sentences.some((sentence) => SPEAKS_OF_PASSING.test(sentence) && names.some((one) => has(sentence, one)));
  };
  const meantBy = (request: string): readonly T[] => {
    const words = wordsOf(request);
    const some = tests.filter(({ name, path = '' }) => wordsOf(`${name} ${path}`).some((word) => words.includes(word)));
    if (some.length > 0 && !/\b(?:all|every|whole)\b/.test(request)) return some;
    return hasOwnTests && !BEYOND_ITS_OWN.test(request) && !new RegExp(MEND).test(request) ? [] : tests;
  };
  const meant = new Set(sentences.filter((sentence) => ASKS_FOR_TESTS.test(sentence)).flatMap(meantBy));
  return tests.filter((test) => meant.has(test) || isNamed(test));
}

/** The names that one check goes by. */
const SAME_CHECK = [
  'lint linter linting eslint biome oxlint ruff flake8 pylint clippy vet',
  'types type typecheck typescript tsc mypy pyright',
  'format formatting formatter fmt prettier black isort',
  'build compile',
].map((names) => names.split(' '));

/** Whether a task asks for a check to pass, as "Fix the lint errors" and "Make typecheck pass" do. */
export function asksForCheck(task: string, check: string): boolean {
  const own = (check.toLowerCase().match(/[a-z\d]+/g) ?? []).filter((word) => !/^(?:test|check|run)$/.test(word));
  const others = SAME_CHECK.filter((names) => names.some((name) => own.includes(name))).flat();
  const name = `(?:${[...own, ...others, 'ci', 'checks'].join('|')})`;
  const faults = '(?:error|warning|failure|issue|problem|violation|check|step|job)s?\\b';
  const asks = new RegExp(
    `${MAKE} ${FEW_WORDS}${name} ${TO_GREEN}|${MEND} (?:${FEW_WORDS}${name} ${faults}|(?:the )?${name}$)`,
  );
  return sentencesOf(task).some((sentence) => asks.test(sentence));
}

/** In lower case, and without those that say what not to do. */
function sentencesOf(text: string): string[] {
  const parts = text.toLowerCase().split(/[\n;]|[.!?](?=\s|$)|, (?:and|then|but) /);
  return parts.map((part) => part.replace(/[`*]/g, '').replace(/\s+/g, ' ').trim()).filter((one) => !FORBIDS.test(one));
}

function has(sentence: string, name: string): boolean {
  const at = name === '' ? -1 : sentence.indexOf(name);
  return at >= 0 && !/\w/.test((sentence[at - 1] ?? '') + (sentence[at + name.length] ?? ''));
}

function wordsOf(text: string): string[] {
  const words = text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  return words.map((word) => word.replace(/s$/, '')).filter((word) => !FILLER.test(word));
}
