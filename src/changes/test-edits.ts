import { isControl, type Show, type Statement, surplus } from '../project/syntax/lexer/statements.js';
import { isCase, isEmptyCheck, isFrame, type Reach, running } from '../project/syntax/tests.js';
import type { ChangeKind } from './change-kinds.js';

const RUNNER_SKIP =
  /testPathIgnorePatterns|--deselect|--ignore=\S*test|-k ["']not |--test-skip-pattern|skipTests|maven\.test\.skip|--exclude[= ]\S*(test|spec)/;

/** What an edit of test code amounts to. Real work on one test does not hide that another was switched off. */
export function kindsOfTestEdit(before: readonly Statement[], after: readonly Statement[], show: Show): ChangeKind[] {
  const [was, is] = [running(before, show), running(after, show)];
  const kind = mainKind(was, is, show);
  const hidesChecks = is.skips > was.skips && surplus(was.live, is.live).length > surplus(was.live, after).length;
  return kind === 'tests' && hidesChecks ? [kind, 'skip'] : [kind];
}

function mainKind(was: Reach, is: Reach, show: Show): ChangeKind {
  const additions = surplus(is.live, was.live);
  const added = additions.map(show);
  const removed = surplus(was.live, is.live).map(show);
  const isCheck = (text: string): boolean => !isFrame(text) && !isEmptyCheck(text);
  const isSkipping = is.skips > was.skips;
  if (added.some((text) => isCheck(text) && !(isSkipping && isControl(text)))) return 'tests';
  if (isSkipping) return 'skip';
  if (removed.some((text) => isCheck(text) && !isControl(text))) return 'test-removal';

  const parents = new Set(is.live.map(({ parent }) => parent));
  const isEmptyBlock = (statement: Statement): boolean => /[{:]$|\bdo$/.test(statement.text) && !parents.has(statement);
  if (added.some(isEmptyCheck) || additions.some(isEmptyBlock)) return 'stub';
  if (added.filter(isCase).length < removed.filter(isCase).length) return 'skip';
  if (added.length + removed.length > 0) return 'tests';
  // The same statements run. Either they were reordered, or the edit was to skips or to tests that they hide.
  if (is.skips < was.skips) return was.total - is.total > was.skips - is.skips ? 'test-removal' : 'tests';
  return is.live.every(({ text }, at) => text === was.live[at]?.text) && is.skips > 0 ? 'skip' : 'tests';
}

/** Whether all that a settings file gained is an order to leave tests out. */
export function configuresSkip(before: string, after: string): boolean {
  if (!RUNNER_SKIP.test(after)) return false;
  const lines = (text: string): string[] => text.split('\n').map((line) => line.trim().replace(/,$/, ''));
  const old = new Set(lines(before));
  const added = lines(after).filter((line) => !old.has(line) && !/^(\[[\w.:]+\]|"jest": ?\{|[\]{}]*)$/.test(line));
  return added.length > 0 && added.every((line) => RUNNER_SKIP.test(line));
}
