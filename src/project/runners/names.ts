import { oneLine } from '../../support/text.js';
import type { TestCase } from './cases.js';

const DECLARES_BY_TITLE = /\b(test|it|specify|describe|suite|context|Run|DisplayName)(\.\w+)*\(\s*['"`]$/;
const DECLARES_BY_NAME = /\b(def|fn|func|fun|void) +$|\bfunc \([^()]*\) $/;
const MAX_OCCURRENCES = 50;

/** A test's id as a finding's subject. Findings are matched to tests by it, so all must cut it alike. */
export function subjectOf(id: string): string {
  return oneLine(id, 300);
}

/** A test's name as its file declares it: without its module, its suites, or the values that it was run with. */
export function ownName({ name }: Pick<TestCase, 'name'>): string {
  const last = name.split(' > ').at(-1) ?? name;
  const identifier = /^(?:\w+::)*(\w+)(\[.*\]|\(.*\)(\[\d+\])?)?$/s.exec(last)?.[1] ?? /^(Test\w+)\//.exec(last)?.[1];
  return identifier ?? last;
}

/** The line on which a text declares a test or a suite of this name. */
export function declarationIn(text: string, name: string): number | undefined {
  let at = -1;
  for (let tries = 0; name && tries < MAX_OCCURRENCES; tries++) {
    at = text.indexOf(name, at + 1);
    if (at < 0) break;
    const [before, after] = [text.slice(Math.max(0, at - 60), at), text[at + name.length] ?? ''];
    const isTitle = DECLARES_BY_TITLE.test(before) && after === before.at(-1);
    if (isTitle || (DECLARES_BY_NAME.test(before) && after === '(')) return text.slice(0, at).split('\n').length;
  }
  return undefined;
}
