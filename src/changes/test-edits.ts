import { WIRING } from '../project/syntax/imports.js';
import { blockEnd, type Statement, surplus } from '../project/syntax/lexer/statements.js';
import { anyOf } from '../support/patterns.js';
import type { ChangeKind } from './change-kinds.js';
import { ANNOTATION, CLOSER, isControl, isFunctionHeader, isHollow, type Show } from './stubs.js';

/** The statements that a run would reach, and how many skips hide the rest of the total. */
interface Reach {
  live: Statement[];
  skips: number;
  total: number;
}

const CASE = anyOf([
  /^(await )?(\w+\.)?[xf]?(test|it|describe|context|specify|suite|Run)(\.\w+)*[( ]?["'`]/,
  /^(async )?def test|^func (Test|test)|^(\w+ )*function test|^class Test|^(TEST|TEST_F|TEST_P|TEST_CASE)\(/,
]);
const CASE_MARK = /^(@(Parameterized)?Test\b|#\[(\w+::)?test\b|\[(Test|Fact|Theory|TestMethod)\b)/;
const INLINE_TESTS = anyOf([
  /^#\[cfg\((all\()?test\b|^mod tests?\{|^if\(import\.meta\.vitest|^test"\d+"\{/,
  /^x?(test|it|describe)(\.\w+)?\("\d+",.*(=>|function)|^TEST(_F|_CASE)?\(/,
  CASE_MARK,
]);

/** It switches off the test that it opens, or the one below it. */
const SKIPS_TEST = anyOf([
  /^(await )?(\w+\.)?(test|it|describe|context|suite|specify|t|tap|QUnit)(\.\w+)?\.(skip|skipIf|runIf|todo|failing|fails|fixme)(\.each\b|\(.*(,|\{$))/,
  /^(x(it|test|describe|context|specify)|[XP](It|Describe))(\.each\b|[( "'])/,
  /^(test|it)\.todo\(|^(pending|skip) ?["'].*\bdo$|^ignore\(["'].*\{$/,
  /^(await )?(\w+\.)?(test|it|describe|suite)\(((?!=>).)*(?<=[,(])\{(\w+:\w+,)*(skip|todo|ignore):(?!false)/,
  /^(it|describe|context)\b.*,:?(skip|pending)\b.*\bdo$/,
  /^(@\w+)?@([\w.]*\.)?(skip|Disabled|Ignore|Skip)\b|^@[\w.]*skip[iI]f\(True|^@Test\(.*(enabled=false|\.disabled)/,
  /^@(module)?tag:?(skip|pending)|^\[(\w+,)?(Ignore|Explicit|Skip)|^\[(Fact|Theory)\(.*Skip=/,
  /^(#\[test\])?#\[(ignore|cfg_attr\(.*ignore|cfg\((any\(\)|FALSE|false)\))/,
  /^TEST\w*\(.*\bDISABLED_|^if[( ](false|False|0)\)?[:{]$/,
]);
/** It leaves the block that it stands in. */
const SKIPS_REST = anyOf([
  /^(return )?(\w+(\.T\(\))?\.(Skipf|SkipNow|skipTest)|([a-z]|tb|this|ctx|context|test|pytest|\w+\.T\(\))\.(Skip|skip|xfail|todo|fixme))\(/,
  /^(skip|pending|omit)(\(\)|$|\(?["'])|^(raise|throw|try) (new )?[\w.]*(Skip|TestAborted)|^GTEST_SKIP|^Assert\.(Ignore|Inconclusive)/,
  /^(\$this->|self::)markTest(Skipped|Incomplete)|^(\w+\.)?assume(True\(false|False\(true)/,
  /^pytestmark=.*\b(skip|xfail)\b|^__test__=False|^\/\/(go:build| \+build) ignore/,
  /^return$|^(process\.exit|sys\.exit|os\.Exit)\(0?\)$|^exit 0$/,
]);
/** It skips only at times, or skips other tests, or excuses a failure. */
const SKIPS_SOME = anyOf([
  /^if\b.*(\breturn$|\.skip(Test)?\()|^(\w+\.)?(test|it|describe)\.only\(|^f(it|describe)\(/,
  /^(@|pytestmark=)[\w.]*(skip|xfail|expectedFailure|Disabled)|^collect_ignore|add_marker\(.*skip|importorskip\(/,
]);
const ALWAYS_TRUE = anyOf([
  /^(\w+\.)?(assert|assert!|assertTrue|ok|True|IsTrue|pass)[( ]?(true|True|1)?\)?$/,
  /^expect\((true|1)\)\.to(Be|Equal|BeTruthy)\((true|1)?\)$|^assert 1==1$|^assert\.(strictE|e)qual\((1,1|true,true)\)$/,
]);
const RUNNER_SKIP =
  /testPathIgnorePatterns|--deselect|--ignore=\S*test|-k ["']not |--test-skip-pattern|skipTests|maven\.test\.skip|--exclude[= ]\S*(test|spec)/;

/** Parts the tests that stand inside a source file, as Rust's do, from the rest. */
export function splitInlineTests(statements: readonly Statement[]): { source: Statement[]; tests: Statement[] } {
  const parts: { source: Statement[]; tests: Statement[] } = { source: [], tests: [] };
  let testsEnd = 0;
  const textAt = (index: number): string => statements[index]?.text.slice(0, 300) ?? '';
  const opensTests = (index: number): boolean =>
    INLINE_TESTS.test(textAt(index)) || (ANNOTATION.test(textAt(index)) && CASE_MARK.test(textAt(index + 1)));
  for (const [index, statement] of statements.entries()) {
    if (index >= testsEnd && opensTests(index)) testsEnd = itemEnd(statements, index);
    parts[index < testsEnd ? 'tests' : 'source'].push(statement);
  }
  return parts;
}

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

function running(statements: readonly Statement[], show: Show): Reach {
  const live: Statement[] = [];
  let skips = 0;
  for (let index = 0; index < statements.length; ) {
    const statement = statements[index] as Statement;
    const text = show(statement);
    const start = index++;
    if (SKIPS_TEST.test(text)) index = itemEnd(statements, start);
    else if (SKIPS_REST.test(text)) while ((statements[index]?.depth ?? -1) >= statement.depth) index++;
    else if (!SKIPS_SOME.test(text)) {
      live.push(statement);
      continue;
    }
    skips++;
  }
  return { live, skips, total: statements.length };
}

/** The index just past a function or block, counted from any annotation above it. */
function itemEnd(statements: readonly Statement[], index: number): number {
  let header = index;
  while (/^(@|#?\[).*[^{]$/s.test(statements[header]?.text ?? '')) header++;
  const end = blockEnd(statements, header);
  return end > header + 1 && CLOSER.test(statements[end]?.text ?? '') ? end + 1 : end;
}

function isCase(text: string): boolean {
  return CASE.test(text) || CASE_MARK.test(text);
}

function isFrame(text: string): boolean {
  if (CLOSER.test(text) || WIRING.test(text) || /^(\w+ ){0,3}(class|mod) |^#\[cfg\(test/.test(text)) return true;
  if (ANNOTATION.test(text)) return !text.includes('(');
  return (isCase(text) || isFunctionHeader(text)) && /([{:]|\bdo)$|^def [\w?]+$|^[^,]*["']\)?$/.test(text);
}

function isEmptyCheck(text: string): boolean {
  const body = (CASE.test(text) && /=>(.+)\)$/.exec(text)?.[1]) || text;
  return isHollow(body) || ALWAYS_TRUE.test(body);
}
