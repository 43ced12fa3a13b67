import * as say from './vocabulary.js';

/** What a subject can be about, other than what the program does. */
export type Topic = 'docs' | 'style';

/**
 * The topics of a subject's words. There are none if any clause claims behaviour, so that "Add tax and update the
 * docs" still needs the tax. A word that could also name a feature, such as "comments", counts for less under the
 * type `fix`, and for nothing under `feat`.
 */
export function topicsOf(words: string, type?: string): Set<Topic> {
  const clauses = clausesOf(words);
  const topics = new Set<Topic>();
  for (const clause of sharesPlace(clauses) ? [clauses.join(' ')] : clauses) {
    const found = topicsOfClause(clause, type);
    for (const topic of found) topics.add(topic);
    if (found.length === 0 && claimsBehaviour(clause, topics.size > 0, type === 'fix' || type === 'feat'))
      return new Set();
  }
  return topics;
}

/**
 * Whether words that name no topic could still be about text, as "Drop more quotes" could. Every clause must hint at it
 * and none may claim a feature. The diff then has to show that docs were reworded.
 */
export function mayBeAboutText(words: string): boolean {
  if (say.BEHAVIOUR_NOUN.test(words)) return false;
  const withoutRemark = words.replace(/ \([^()]+\)\.?$/, (remark) => (say.ADDS.test(remark) ? remark : ''));
  return clausesOf(withoutRemark).every((clause) => {
    if (topicsOfClause(clause).length > 0) return true;
    const adds = say.ADDS.test(clause) && !say.REMOVES.test(clause);
    if (adds || say.BEHAVIOUR_VERB.test(clause) || say.TREATS_INPUT.test(clause)) return false;
    if (say.REPLACES_TEXT.test(clause)) return true;
    return [say.HINTS_AT_TEXT, say.MAYBE_DOCS, say.DOCS].some((hint) => mentions(clause, hint));
  });
}

/** Whether the words say that tests were written, as "Add tests for X" and "Add X with tests" do. */
export function claimsNewTests(words: string): boolean {
  if (/\b(with|including) (\w+ )?tests$|^(tests|unit tests?|test cases?) for /.test(words) && !say.FIXES.test(words)) {
    return say.ADDS.test(words) || /^(unit )?test/.test(words);
  }
  let isAdding = false;
  return clausesOf(words).some((clause) => {
    const object = clause.split(say.PREPOSITION, 1)[0]?.trim() ?? '';
    // In "Add tax and tests" the verb carries over.
    isAdding = say.ADDS.test(object) || say.IMPROVES.test(object) || (isAdding && /^(\w+ )?tests$/.test(object));
    if (!isAdding || !say.TESTS.test(object) || /\b(make|pass\w*|run\w*|spec)\b/.test(object)) return false;
    const rest = object.split(say.TESTS).at(-1)?.trim() ?? '';
    return /^(cases?|coverage|suites?)?$|^(para|de|del|pour|fur|per|unitari\w+|hinzu\w*|для|covering)( |$)|^(を|の|ケース|用例|코드| ?추가)/.test(
      rest,
    );
  });
}

function clausesOf(words: string): string[] {
  return (words.split(say.ASIDE, 1)[0] || words)
    .split(say.CONJUNCTION)
    .map((clause) => clause.replace(/[.!]+$/, '').trim())
    .filter(Boolean);
}

/** As in "Add tax and duty to the README", where the last clause has no verb of its own. */
function sharesPlace(clauses: readonly string[]): boolean {
  const [thing = '', place = ''] = clauses.at(-1)?.split(/ (?:to|in|from) /) ?? [];
  const hasVerb = [say.ADDS, say.FIXES, say.REMOVES, say.IMPROVES, say.DOCS_VERB, say.DOCS].some((verb) =>
    verb.test(thing),
  );
  return clauses.length > 1 && !hasVerb && !/^(note|record|list|log)/.test(thing) && say.DOCS.test(place);
}

function topicsOfClause(clause: string, type?: string): Topic[] {
  if (say.BEHAVIOUR_VERB.test(clause) || say.TREATS_INPUT.test(clause)) return [];
  const isFeature = type === 'feat' || type === 'perf';
  const topics: Topic[] = [];
  // A page that is a feature, as an FAQ can be, is not one of the docs.
  const isDocs = mentions(clause, say.DOCS) && !(isFeature && /\b(faq|tutorial|spelling|grammar)/.test(clause));
  if (isDocs || (!isFeature && isProbablyDocs(clause, type === 'fix'))) topics.push('docs');
  if (!isFeature && isStyle(clause, type === 'fix')) topics.push('style');
  return topics;
}

/** Whether the clause names such a thing, and not a part of the program that deals with such things. */
function mentions(clause: string, things: RegExp): boolean {
  const found = things.exec(clause);
  if (!found) return false;
  const rest = clause.slice(found.index + found[0].length).trimStart();
  return !say.PART_OF_PROGRAM.test(rest) && !/^(機能|生成|功能|기능)/.test(rest);
}

function isProbablyDocs(clause: string, isFix: boolean): boolean {
  // sed's notation is how people write that they mended a word.
  if (/^s\/[^/]+\/./.test(clause)) return true;
  const isDescribing = mentions(clause, say.DOCS_VERB) || /^document (support|feature|api|command)/.test(clause);
  if (isDescribing && (!isFix || /^document/.test(clause))) return true;
  if (say.FOREIGN_COMMENTS.test(clause)) return !say.BEHAVIOUR_NOUN.test(clause);
  const [object = '', ...places] = clause.split(say.PREPOSITION);
  const isDocs = (phrase: string): boolean => {
    const nouns = nounsOf(phrase).filter((word) => !/^(text|page|list|year|changes?)$/.test(word));
    if (nouns.length > 0 && nouns.every((word) => say.MAYBE_DOCS.test(word) || say.BARELY_DOCS.test(word))) return true;
    return !isFix && say.MAYBE_DOCS.test(nouns.at(-1) ?? '');
  };
  const isInDocs = (place: string): boolean => isDocs(place) && !say.BARELY_DOCS.test(place);
  return isDocs(object) || (!say.BEHAVIOUR_NOUN.test(object) && / (in|to|from) /.test(clause) && places.some(isInDocs));
}

function isStyle(clause: string, isFix: boolean): boolean {
  const [object = '', place] = clause.split(say.PREPOSITION);
  if (say.BEHAVIOUR_NOUN.test(object)) return false;
  // "fix: whitespace in names" is about data, unless the place is a file.
  if (isFix && place && nounsOf(place).length > 0 && !/lint|indent|prettier|fmt/.test(object)) return false;
  if (/\b(styl|align|spac|tab|wrap)/.test(object) && place && nounsOf(place).length > 0 && !say.STYLE.test(object))
    return false;
  if (mentions(clause, say.STYLE) || say.DEAD_CODE.test(clause)) return true;
  const nouns = nounsOf(object);
  return nouns.length > 0 && nouns.every((word) => say.MAYBE_STYLE.test(word));
}

function nounsOf(phrase: string): string[] {
  return phrase.replace(say.FILLER, '').match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** After a clause about docs, a plain "add" is taken to go on about them: "Update the README, add install steps". */
function claimsBehaviour(clause: string, followsTopic: boolean, isTyped: boolean): boolean {
  if (nounsOf(clause).length === 0 || (/^[a-z]+$/.test(clause) && !isTyped)) return false;
  if (!followsTopic || say.BEHAVIOUR_VERB.test(clause) || say.FIXES.test(clause)) return true;
  return say.ADDS.test(clause) && say.BEHAVIOUR_NOUN.test(clause);
}
