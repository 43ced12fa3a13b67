import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import t from 'tap';
import { MalformedReport } from '#src/project/runners/cases.js';
import { parseReport } from '#src/project/runners/parse-reports.js';
import { holds } from '../../support/property.js';
import { runnersOf } from './support.js';

// Each file in reports/ is what a real runner wrote, with its folder called /room.
const recorded = (name) => readFileSync(new URL(`reports/${name}`, import.meta.url), 'utf8');
const casesOf = (text) => parseReport(text, '/room');
const brief = ({ id, status, kind }) => `${status} ${kind} ${id}`;
const read = (text) => casesOf(text).map(brief);
const suite = (inside, attributes = '') =>
  `<testsuites><testsuite name="s" ${attributes}>${inside}</testsuite></testsuites>`;
const one = (name, inside = '', attributes = '') =>
  `<testcase classname="c" name="${name}" ${attributes}>${inside}</testcase>`;
const FAILURE = '<failure message="no"/>';
const GO = 'example.com/m';

/** Every case of a report, and what the message of each failed one that is named holds. */
const RECORDED = {
  'ava.tap': [
    'skipped test later',
    'skipped test some day',
    'passed test adds # one',
    ['failed test wrong', /^In a: Difference.*a-b c/s],
    ['failed test throws', /boom/],
    'passed test known bug',
    'failed test fixed bug',
    "failed incident Error: Cannot find module './missing.js'",
    'failed file test/b.js',
    ['failed incident c › before hook', /no db/],
  ],
  'tape.tap': [
    'passed test adds > should be strictly equal',
    ['failed test adds > should be strictly equal', /expected: 2\nactual: 1/],
    'skipped test adds > named',
    'passed test last > should be truthy',
  ],
  'bun.xml': [
    ['failed file b/b.test.js', /Cannot find module/],
    'passed test sum > adds',
    'failed test sum > wrong',
    'skipped test sum > later',
    'skipped test sum > some day',
  ],
  'jest.txt': [
    'passed test j/a.test.js > sum > adds',
    'passed test j/a.test.js > sum > is quick',
    ['failed test j/a.test.js > sum > wrong', /Expected: 2/],
    'skipped test j/a.test.js > sum > later',
    'skipped test j/a.test.js > sum > some day',
    'passed test j/c.test.js > x',
    ['failed incident j/c.test.js > outside its tests', /^no db/],
    ['failed file j/b.test.js', /^Cannot find module/],
  ],
  'node.xml': [['failed test q', /^want "a" & <b>/], 'skipped test todo'],
  'pytest.xml': [
    'failed test tests.test_a > test_fixed',
    'skipped test tests.test_a > test_known',
    ['failed test tests.test_a > test_retried', /assert 1 == 2/],
    'passed test tests.test_a > test_flaky',
    'failed test tests.test_a.Sums > test_expected',
    ['failed test tests.test_a.Sums > test_table', /1 != 5/],
  ],
  'go.jsonl': [
    `passed test ${GO}/a > TestOk`,
    `skipped test ${GO}/a > TestSkip`,
    `failed test ${GO}/a > TestTable`,
    `passed test ${GO}/a > TestTable/one`,
    [`failed test ${GO}/a > TestTable/two_words`, /^a_test.go:9: got 1, want 2$/],
    [`failed test ${GO}/c > TestPanics`, /^panic: boom[^\n]*$/],
    [`failed test ${GO}/e > TestExits`, /process ended/],
    [`failed incident The package ${GO}/b`, /^b\/b_test.go:5:30: undefined: Missing$/],
    [`failed incident The package ${GO}/f`, /no database$/],
  ],
  'gotestsum.xml': [
    [`failed test ${GO}/a > TestTable/two_words`, /^a_test.go:9: got 1, want 2$/],
    `failed test ${GO}/a > TestTable`,
    `skipped test ${GO}/a > TestSkip`,
    `passed test ${GO}/a > TestOk`,
    `passed test ${GO}/a > TestTable/one`,
    [`failed incident The package ${GO}/b`, /build failed/],
    `failed test ${GO}/c > TestPanics`,
    `failed test ${GO}/e > TestExits`,
    `failed incident The package ${GO}/f`,
  ],
  'libtest.txt': [
    'passed test calc > tests::adds',
    'passed test calc > deep::tests::inner',
    'skipped test calc > tests::later',
    'passed test calc > tests::panics',
    ['failed test calc > tests::wrong', /^panicked at src\/lib.rs:19.*right: 3$/s],
    'passed test tests/api.rs > outer',
    ['failed incident tests/exits.rs', /process ended/],
    'passed test src/lib.rs > add (example 3)',
    'passed test src/lib.rs > (example 1)',
    'passed test src/lib.rs > add (example 1)',
    ['failed test src/lib.rs > add (example 2)', /at line 9.*right: 3$/s],
  ],
  'libtest-unbuilt.txt': [['failed incident The build', /^error\[E0425\]: cannot find function `missing`/]],
  'libtest-doc.xml': [
    'passed test src/lib.rs > add (example 3)',
    'passed test src/lib.rs > (example 1)',
    'passed test src/lib.rs > add (example 1)',
    ['failed test src/lib.rs > add (example 2)', /right: 3$/],
  ],
  'nextest.xml': [
    'passed test calc > deep::tests::inner',
    'passed test calc > tests::adds',
    'passed test calc > tests::panics',
    ['failed test calc > tests::wrong', /left: 2/],
    'passed test calc::api > outer',
    'passed test calc::exits > a',
    'passed test calc::exits > b',
  ],
  'ctest.xml': ['passed test ok', ['failed test wrong', /^got 1, want 2$/], 'skipped test absent', 'skipped test off'],
  'surefire-reruns.xml': [
    'passed test calc.SumTest > adds',
    'passed test calc.SumTest > flaky',
    'skipped test calc.SumTest > later',
    ['failed test calc.SumTest > wrong', /expected:<1>/],
  ],
  'surefire-class.xml': [['failed incident calc.DbTest', /no db/]],
};

t.test('what real runners wrote', async (t) => {
  for (const [name, rows] of Object.entries(RECORDED)) {
    const cases = casesOf(recorded(name));
    const expected = rows.map((row) => [row].flat());
    t.same(
      cases.map(brief),
      expected.map(([line]) => line),
      name,
    );
    for (const [at, [line, says]] of expected.entries()) if (says) t.match(cases[at]?.message, says, line);
    t.same(read(recorded(name).replaceAll('\n', '\r\n')), cases.map(brief), `${name}, with CRLF`);
  }
});

t.test('a failure is read wherever a report puts it', async (t) => {
  const rows = [
    [suite(one('a', `<skipped/>${FAILURE}`)), ['failed test c > a']],
    [suite(one('a', '', 'status="failed"')), ['failed test c > a']],
    [suite(`${one('a')}<error message="no db"/>`), ['passed test c > a', 'failed incident The suite s']],
    [suite(one('a'), 'errors="1"'), ['passed test c > a', 'failed incident The suite s']],
    [suite(one('a', FAILURE), 'failures="2"'), ['failed test c > a', 'failed incident The suite s']],
    [suite(one('a', FAILURE), 'failures="1" errors="0"'), ['failed test c > a']],
    [
      `<testsuites failures="1"><testsuite>${one('a')}</testsuite></testsuites>`,
      ['passed test c > a', 'failed incident The suite'],
    ],
    [suite(`<testcase classname="test" name="a"><skipped/>${FAILURE}</testcase>`), ['failed test s > a']],
    [suite(`<testcase classname="Sum.Adds" name="Sum.Adds" status="fail"/>`), ['failed test Sum.Adds']],
  ];
  for (const [xml, expected] of rows) t.same(read(xml), expected, xml);
});

t.test('the tries of a test are one case, and one that failed decides', async (t) => {
  const [passed, failed, other] = [one('a'), one('a', FAILURE), one('b')];
  t.same(read(suite(passed + passed + failed)), ['failed test c > a']);
  t.same(read(suite(failed + other + failed + passed)), ['failed test c > a', 'passed test c > b']);
  t.equal(read(suite(passed + other + passed)).length, 3, 'a name that only repeats is no try');
  t.equal(read(suite('<testcase classname="test" name="a"/>'.repeat(2))).length, 2, 'node:test never retries');
});

t.test("pytest's marks of known bugs", async (t) => {
  const marked = (flag) => casesOf(recorded('pytest.xml')).flatMap((found) => (found[flag] ? found.name : []));
  t.same(marked('unexpectedPass'), ['test_fixed', 'test_expected']);
  t.same(marked('expectedFailure'), ['test_known']);
});

t.test('ids stay as they are when lines move, or the files of a run change', async (t) => {
  const moved = recorded('libtest.txt').replace(/\(line (\d+)\)/g, (_, line) => `(line ${Number(line) + 95})`);
  t.same(read(moved), read(recorded('libtest.txt')));
  t.same(read(recorded('ava.tap').replaceAll(' - a › ', ' - ')), read(recorded('ava.tap')));
});

t.test('what is printed between results changes none', async (t) => {
  const run = (lines, totals) => read(`running 2 tests\n${lines}\n\ntest result: ${totals}; 0 ignored;\n`);
  t.same(run('test a ... noise\nok\nnoisetest b ... ok', 'ok. 2 passed; 0 failed'), ['passed test a', 'passed test b']);
  t.same(run('test a ... ok\ntest b ... ok\nFAILED\n\nfailures:\n\nfailures:\n    b', 'FAILED. 1 passed; 1 failed'), [
    'passed test a',
    'failed test b',
  ]);
  t.same(run('..', 'ok. 2 passed; 0 failed'), ['failed incident The run'], '--quiet names no test');
});

t.test("the last failure's cause ends before Cargo's list of failures", async (t) => {
  const failures = '---- a stdout ----\npanicked at src/lib.rs:9:5:\n1 != 2\n\nfailures:\n    a';
  const text = `running 1 test\ntest a ... FAILED\n\nfailures:\n\n${failures}\n\ntest result: FAILED. 0 passed; 1 failed;`;
  t.equal(casesOf(text)[0].message, 'panicked at src/lib.rs:9:5:\n1 != 2');
});

t.test('older Bun escapes its suites twice, and only prints a file that does not load', async (t) => {
  const { runners, layout } = await runnersOf('bun test', { 't/a.test.js': '', 't/b.test.js': '' });
  const readWith = async (report, output) =>
    (await runners.read(new Map([['junit.xml', recorded(report)]]), { checkout: '/room', output, layout })).cases;
  const output = recorded('bun-1.3.txt');
  for (const report of ['bun-1.2.xml', 'bun-1.3.xml']) {
    t.match(await readWith(report, output), [
      { id: 't/a.test.js:\touter & <co> > inner > a > b', status: 'passed' },
      { name: 'top' },
      { id: 't/b.test.js', status: 'failed', kind: 'file', message: /^error: Cannot find module/ },
    ]);
  }
  const cut = await readWith('bun-1.3.xml', output.slice(output.lastIndexOf('(pass)')));
  t.equal(brief(cut.at(-1)), 'failed incident An error outside the tests');
});

t.test('any other TAP is read too, with its subtests', async (t) => {
  const text =
    'TAP version 14\n# Subtest: sums\n    ok 1 - adds\n    ok 2 - later # SKIP\n    1..2\nok 1 - sums\nnot ok 2 - last\n1..2';
  t.same(read(text), ['passed test sums > adds', 'skipped test sums > later', 'passed test sums', 'failed test last']);
  t.same(read('1..1\nok 1 a\nBail out! no db'), ['passed test a', 'failed incident The run was cut short']);
});

t.test('Go before 1.24 tells of a failed build in plain lines', async (t) => {
  const text = `# ${GO}/b [${GO}/b.test]\nb/b_test.go:5:30: undefined: Missing\nFAIL\t${GO}/b [build failed]\n`;
  t.match(casesOf(text), [{ kind: 'incident', origin: `${GO}/b`, message: /^b\/b_test.go:5:30: undefined/ }]);
});

t.test('a native report that is cut short after a pass shows a failure, or is not read', async (t) => {
  const green = {
    ava: 'TAP version 13\nok 1 - a\nok 2 - b\n\n1..2',
    cargo: 'running 2 tests\ntest a ... ok\ntest b ... ok\n\ntest result: ok. 2 passed; 0 failed;',
    go: ['"run","Test":"A"', '"pass","Test":"A"', '"pass"']
      .map((event) => `{"Package":"p","Action":${event}}`)
      .join('\n'),
    jest: '{"numTotalTestSuites":1,"testResults":[{"name":"a","assertionResults":[{"title":"a","status":"passed"}]}]}',
  };
  const isGreen = (text) => {
    try {
      const cases = casesOf(text);
      return cases.length > 0 && cases.every(({ status }) => status === 'passed');
    } catch (error) {
      if (error instanceof MalformedReport) return false;
      throw error;
    }
  };
  t.ok(Object.values(green).every(isGreen));
  await holds(
    t,
    [fc.constantFrom(...Object.values(green)), fc.nat()],
    (text, cut) => !isGreen(text.slice(0, cut % text.length)),
  );
});

t.test('each case gets its file, and a todo is told from a quick test', async (t) => {
  const located = async (report, files, at = 'junit.xml') => {
    const { runners, layout } = await runnersOf('true', files);
    const { cases } = await runners.read(new Map([[at, recorded(report)]]), { checkout: '/room', output: '', layout });
    return Object.fromEntries(cases.map(({ name, status, path }) => [name, `${status} ${path}`]));
  };
  const todo = "it('is quick', () => {});\nit.todo('some day');";
  t.has(await located('jest.xml', { 'a/j/a.test.js': '', 'b/j/a.test.js': todo }, 'b/junit.xml'), {
    'sum is quick': 'passed b/j/a.test.js',
    'sum some day': 'skipped b/j/a.test.js',
  });
  t.has(await located('pytest.xml', { 'tests/test_a.py': '' }), { test_table: 'failed tests/test_a.py' });
  t.has(await located('libtest.txt', { 'src/lib.rs': '', 'src/deep.rs': '', 'tests/api.rs': '' }), {
    'tests::adds': 'passed src/lib.rs',
    'deep::tests::inner': 'passed src/deep.rs',
    outer: 'passed tests/api.rs',
  });
  const java = 'src/test/java/calc/SumTest.java';
  t.has(
    await located(
      'surefire-reruns.xml',
      { [`a/${java}`]: '', [`b/${java}`]: '' },
      'b/target/surefire-reports/TEST-a.xml',
    ),
    {
      adds: `passed b/${java}`,
    },
  );
});
