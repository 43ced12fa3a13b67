import * as say from './vocabulary.js';

/** What a subject can be about, other than what the program does. */
export type Topic = 'docs' | 'style';

/**
 * The topics of a subject's words. There are none if any clause claims behaviour, so that "Add tax and update the
 * docs" still needs the tax. With `surely`, words that could also name a feature, such as "comments", do not count.
 */
export function topicsOf(words: string, surely: boolean): Set<Topic> {
  const topics = new Set<Topic>();
  for (const clause of clausesOf(words)) {
    const found = topicsOfClause(clause, surely);
    for (const topic of found) topics.add(topic);
    if (found.length === 0 && claimsBehaviour(clause, topics.size > 0)) return new Set();
  }
  return topics;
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
    isAdding = say.ADDS.test(object) || (isAdding && /^(\w+ )?tests$/.test(object));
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

function topicsOfClause(clause: string, surely: boolean): Topic[] {
  if (say.BEHAVIOUR_VERB.test(clause)) return [];
  const topics: Topic[] = [];
  if (mentions(clause, say.DOCS) || (!surely && isProbablyDocs(clause))) topics.push('docs');
  if (!surely && isStyle(clause)) topics.push('style');
  return topics;
}

/** Whether the clause names such a thing, and not a part of the program that deals with such things. */
function mentions(clause: string, things: RegExp): boolean {
  const found = things.exec(clause);
  if (!found) return false;
  const rest = clause.slice(found.index + found[0].length).trimStart();
  return !say.PART_OF_PROGRAM.test(rest) && !/^(機能|生成|功能|기능)/.test(rest);
}

function isProbablyDocs(clause: string): boolean {
  if (say.DOCS_VERB.test(clause) && !/^document (upload|view|edit|search)/.test(clause)) return true;
  if (say.FOREIGN_COMMENTS.test(clause)) return !say.BEHAVIOUR_NOUN.test(clause);
  const [object = '', ...others] = clause.split(say.PREPOSITION).map((phrase) => phrase.trim());
  const isDocsNoun = (phrase: string): boolean =>
    say.MAYBE_DOCS.test(
      phrase
        .replace(/ (file|text|page|list|year)s?$/, '')
        .split(' ')
        .slice(-1)
        .join(' '),
    );
  if (isDocsNoun(object) || /^(comments?|links?|examples?|licen[sc]e) (fix|update|change)/.test(object)) return true;
  return !say.BEHAVIOUR_NOUN.test(object) && others.some(isDocsNoun);
}

function isStyle(clause: string): boolean {
  const object = clause.split(say.PREPOSITION, 1)[0] ?? '';
  if (say.BEHAVIOUR_NOUN.test(object)) return false;
  if (mentions(clause, say.STYLE)) return true;
  const rest = object.replace(say.FILLER, '').trim();
  return (
    rest !== '' &&
    rest.split(/[ -]+/).every((word) => say.MAYBE_STYLE.test(word) || /^(dead|commented|out|unused)$/.test(word))
  );
}

/** After a clause about docs, a plain "add" is taken to go on about them: "Update the README, add install steps". */
function claimsBehaviour(clause: string, followsTopic: boolean): boolean {
  if (/^[a-z]+$/.test(clause)) return false;
  if (say.BEHAVIOUR_VERB.test(clause) || say.FIXES.test(clause)) return true;
  return say.ADDS.test(clause) && (!followsTopic || say.BEHAVIOUR_NOUN.test(clause));
}
