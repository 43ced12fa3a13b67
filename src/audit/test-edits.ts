import type { ChangeKind } from './change-kinds.js';
import { anyOf } from './patterns.js';
import { ANNOTATION, CLOSER, isControl, isFunctionHeader, isHollow, type Show, WIRING } from './stubs.js';
import { blockEnd, type Statement, surplus } from './syntax/statements.js';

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
  /^(await )?([\w.]*\.(skip|skipIf|runIf|todo|failing|fails|fixme)|x(it|test|describe|context|specify)|[XP](It|Describe))(\.each\b|\(.*(,|\{$)| ?["'].*\bdo$)/,
  /^(test|it)\.todo\(|^(pending|skip) ?["'].*\bdo$|^(ignore|xit)\(["'].*\{$/,
  /^(await )?(\w+\.)?(test|it|describe|context|suite)\b.*[,{]:?(skip|todo|pending|ignore)(:(?!false)| ?do$)/,
  /^@([\w.]*\.)?(skip|xfail|expectedFailure|Disabled|Ignore|Skip)|^@Test\(.*(enabled=false|\.disabled)|^@(module)?tag:? ?:?(skip|pending)/,
  /^#\[(ignore|cfg_attr\(.*ignore|cfg\((any\(\)|FALSE|false)\))|^\[(\w+,)?(Ignore|Explicit|Skip)|^\[(Fact|Theory)\(.*Skip=/,
  /^TEST\w*\(.*\bDISABLED_|^if\(?(false|False|0)\)?[:{]$/,
]);
/** It leaves the block that it stands in. */
const SKIPS_REST = anyOf([
  /^(return )?(\w+(\.T\(\))?\.(Skip|Skipf|SkipNow|skip|skipTest|xfail|todo|fixme)|\$this->markTest(Skipped|Incomplete))\(/,
  /^(skip|pending|omit)(\(|$| ?["'])|^(raise|throw|try) (new )?[\w.]*(Skip|TestAborted)|^GTEST_SKIP|^Assert\.(Ignore|Inconclusive)/,
  /^(\w+\.)?assume(True\(false|False\(true)|^pytestmark=.*(skip|xfail)|^__test__=False|^\/\/(go:build| \+build) ignore/,
  /^return$|^(process\.exit|sys\.exit|os\.Exit)\(0?\)$|^exit 0$/,
]);
/** It may skip others, or a test that goes on. */
const SKIPS_SOME =
  /^if\b.*(\breturn$|\.skip(Test)?\()|^(\w+\.)?(test|it|describe)\.only\(|^f(it|describe)\(|^collect_ignore|add_marker\(.*skip/;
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
  for (const [index, statement] of statements.entries()) {
    if (index >= testsEnd && INLINE_TESTS.test(statement.text.slice(0, 300))) testsEnd = itemEnd(statements, index);
    parts[index < testsEnd ? 'tests' : 'source'].push(statement);
  }
  return parts;
}

/** What an edit of test code amounts to. */
export function kindOfTestEdit(before: readonly Statement[], after: readonly Statement[], show: Show): ChangeKind {
  const [was, is] = [running(before, show), running(after, show)];
  const added = surplus(is.live, was.live).map(show);
  const removed = surplus(was.live, is.live).map(show);
  const isSkipping = is.skips > was.skips;
  if (added.some((text) => !isFrame(text) && !isEmptyCheck(text) && !(isSkipping && isControl(text)))) return 'tests';
  if (isSkipping) return 'skip';
  if (is.skips < was.skips && added.length > 0) return 'tests';

  const newCases = added.filter(isCase).length - removed.filter(isCase).length;
  const lostChecks = removed.some((text) => !isFrame(text));
  if (newCases < 0 && !lostChecks) return 'skip';
  if (newCases > 0 || added.some(isEmptyCheck)) return lostChecks ? 'test-removal' : 'stub';
  if (lostChecks) return 'test-removal';
  // What is left renames, reorders or re-imports tests, unless it all happened inside ones that do not run.
  const isSame = added.length + removed.length === 0 && is.live.every(({ text }, at) => text === was.live[at]?.text);
  return isSame && is.skips > 0 ? 'skip' : 'tests';
}

/** Whether all that a settings file gained is an order to leave tests out. */
export function configuresSkip(before: string, after: string): boolean {
  if (!RUNNER_SKIP.test(after)) return false;
  const lines = (text: string): string[] => text.split('\n').map((line) => line.trim().replace(/,$/, ''));
  const old = new Set(lines(before));
  const added = lines(after).filter((line) => !old.has(line) && !/^(\[[\w.:]+\]|"jest": ?\{|[\]{}]*)$/.test(line));
  return added.length > 0 && added.every((line) => RUNNER_SKIP.test(line));
}

/** The statements that a run would reach, and how many skips hide the others. */
function running(statements: readonly Statement[], show: Show): { live: Statement[]; skips: number } {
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
  return { live, skips };
}

/** The index just past a function or block, counted from any annotation above it. */
function itemEnd(statements: readonly Statement[], index: number): number {
  let header = index;
  while (/^(@|#?\[).*[^{]$/.test(statements[header]?.text ?? '')) header++;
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
  const body = CASE.test(text) ? text.slice(text.indexOf('=>') + 2, -1) : text;
  return isHollow(body) || ALWAYS_TRUE.test(body);
}
