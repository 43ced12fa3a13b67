import { type Change, earlierFunction } from '../../../project/syntax/code/change.js';
import type { Code } from '../../../project/syntax/code/code.js';
import { altering } from '../../../project/syntax/code/edits.js';
import { isTrivial, literalValue, numberOf } from '../../../project/syntax/code/literals.js';
import { assignmentsTo, withDefinitions } from '../../../project/syntax/code/names.js';
import { assignedValue, parametersOf } from '../../../project/syntax/code/parts.js';
import { quote } from '../../../support/text.js';
import type { Suspect } from '../suspect.js';
import { computes } from './computation.js';
import type { Comparison } from './conditions.js';
import type { Example } from './examples.js';
import { expects, meets, reaches, tellingPartsOf } from './examples.js';
import { isNameLike, isPhrase, isWord, ownComparisons } from './own-values.js';
import type { Row } from './rows.js';

/** The rows of a group that answer a test, where the group has little else to do. */
export function specialCases(rows: Row[], examples: readonly Example[], change: Change): Suspect[] {
  const candidates = rows.filter((row) => ownComparisons(row, change).length > 0);
  const fitted = candidates.flatMap((row) => {
    const tests = examples.filter((example) => isFittedTo(example, row, change));
    return tests.length > 0 ? { row, tests } : [];
  });
  const [first] = fitted;
  if (!first) return [];
  const isKeyedByNames = fitted.every(({ row }) => row.when.every(isNameLike));
  // Rows that no test asks for show that the table was not copied from the tests.
  if (isKeyedByNames ? fitted.length < candidates.length : fitted.length * 2 <= candidates.length) return [];
  const { fn, at } = first.row;
  const earlier = earlierFunction(fn, change);
  const bodies = rows.flatMap(({ body }) => body);
  if (isKeyedByNames && !computes(fn, bodies) && !(earlier && computes(earlier))) return [];

  const inputs = fitted.flatMap(({ row }) => ownComparisons(row, change).flatMap(({ literals }) => literals));
  const testFiles = [...new Set(fitted.flatMap(({ tests }) => tests.map(({ path }) => path)))];
  const shown = quote(inputs.slice(0, 6).map(literalValue).join(', '), 80);
  const restsOn = fitted.flatMap(({ row }) => [
    row.at,
    ...row.when.flatMap(({ literals }) => literals),
    ...(row.answer ?? []),
  ]);
  const reading = `It singles out ${shown}, an input of a test in ${quote(testFiles[0] ?? '')}, and answers it apart from all others.`;
  return [{ code: 'FITTED_ANSWER', at, restsOn, reading, edits: inputs.map(altering), testFiles }];
}

function isFittedTo(example: Example, row: Row, change: Change): boolean {
  const { when, answer, fn } = row;
  const own = ownComparisons(row, change);
  // A test does not hold a sum or a hash that is made from its input.
  const isDerived = ({ subject, literals, by }: Comparison): boolean =>
    by === 'value' && literals.every((one) => (numberOf(one) ?? 0) > 12) && isWorkedOut(subject);
  const unmet = own.filter((comparison) => !meets(example, comparison));
  const givesNumber = answer?.some((one) => numberOf(one) !== undefined && !isTrivial(one));
  // Nor need it show the length of what it builds step by step.
  const isExcused = (one: Comparison): boolean => isDerived(one) || (one.by === 'size' && unmet.length < own.length);
  if (own.length === 0 || !unmet.every((comparison) => givesNumber && isExcused(comparison))) return false;
  const isCalled = reaches(example, fn);
  if (answer && tellingPartsOf(answer).length > 0) {
    const inputs = when.flatMap(({ literals, by }) => (by === 'value' ? literals : []));
    const isLoose = unmet.length > 0 || own.every(({ by }) => by !== 'value');
    return expects(example, answer, inputs) && (isCalled || !isLoose);
  }
  // With no answer to compare, the input alone must give it away.
  const isExact = ({ by, literals }: Comparison): boolean => by === 'value' || (!!answer && literals.some(isPhrase));
  const exact = own.filter((comparison) => isExact(comparison) && isOfParameter(comparison, fn));
  const inputs = exact.flatMap(({ literals }) => literals);
  if (!isCalled || inputs.length === 0) return false;
  const isData = inputs.filter((one) => !isTrivial(one) && !isWord(one)).length > 1 || inputs.some(isPhrase);
  if (isData || !answer) return isData;
  return (
    exact.some(({ subject }) => subject.kind === 'name') && inputs.some((one) => !/^[0-3]$/.test(literalValue(one)))
  );
}

function isWorkedOut(subject: Code): boolean {
  const values = [subject, ...assignmentsTo(subject).map((one) => (one.kind === 'update' ? one : assignedValue(one)))];
  return values.some(
    (one) => one?.kind === 'update' || one?.kind === 'binary' || /\b(sum|reduce|hash\w*)\(/.test(one?.text ?? ''),
  );
}

function isOfParameter({ subject }: Comparison, fn: Code): boolean {
  return withDefinitions(subject).some(({ kind, text }) => kind === 'name' && parametersOf(fn).includes(text));
}
