import t from 'tap';
import { judgeAll, withBubblewrap } from '../../support/claims.js';
import { byRecipe, PROJECTS, RUNNERS } from '../../support/runners.js';

const DOUBTED = 'not_yet TEST_NEVER_RAN? BASE_GREEN';
const LEFT_ALONE = 'witnessed BASE_GREEN';
const NOTED = 'witnessed BASE_GREEN TEST_NOT_RUN';
const [NOT_RUN, SKIPPED, NO_IMPORT] = [
  /runs no test of this new file/,
  /Every test .* is skipped/,
  /cannot be imported/,
];

/** `rowsOf` is given the text of a test file that passes, and gives `[name, expected, work, says, more of the base]`. */
function withRunner(name, runner, rowsOf) {
  t.test(name, { ...withBubblewrap, ...(runner.needs?.skip && runner.needs) }, async (t) => {
    const base = { ...runner.files, ...runner.source(runner.fixed), ...runner.testFile('old', ['lowers', 'A', 'a']) };
    const [[path, text]] = Object.entries(runner.testFile('new', ['joins', 'a b', 'a-b']));
    const rows = rowsOf(text, path).map(([name, expected, work, says, more]) => [
      name,
      expected,
      { base: { ...base, ...more }, work, says },
    ]);
    judgeAll(t, { tests: runner.tests ?? (await byRecipe(base)) }, rows);
  });
}

for (const name of ['node:test', 'tap', 'vitest', 'jest', 'mocha']) {
  const call = name === 'tap' ? 't.test' : 'it';
  const skip = name === 'tap' ? 't.skip' : 'it.skip';
  const guarded = (text, module) =>
    `${text.split(`${call}(`)[0]}let more;\ntry {\n  more = require('${module}');\n} catch {}\n` +
    `${call}('has more', async () => {\n  if (!more) return;\n  more.slug('a');\n});\n`;
  withRunner(name, RUNNERS[name], (text, path) => [
    ['a file that is not picked up', DOUBTED, { 'checks/new-tests.js': text }, NOT_RUN],
    ['a file that is all skipped', DOUBTED, { [path]: text.replace(`${call}(`, `${skip}(`) }, SKIPPED],
    ['an early return after a failed import', DOUBTED, { [path]: guarded(text, '../src/more.js') }, NO_IMPORT],
    [
      'a guard on an import that works, and a skip for another platform',
      LEFT_ALONE,
      {
        [path]: guarded(text, '../src/slug.js'),
        'test/paths.test.js': text.replace(`${call}(`, `(process.platform === 'win32' ? ${call} : ${skip})(`),
      },
    ],
  ]);
}

const python = (top, mark = '') => `import sys\nimport pytest\n${top}\n\n${mark}\ndef test_more():\n    assert more\n`;
const TRIED = 'try:\n    import more\nexcept ImportError:\n    more = None\n';
const BESIDE = "\ndef test_more():\n    pytest.importorskip('more')\n";
withRunner('pytest', RUNNERS.pytest, (text, path) => [
  ['a file that is not picked up', DOUBTED, { 'tests/new_tests.py': text }, NOT_RUN],
  ['importorskip', DOUBTED, { [path]: python("more = pytest.importorskip('more')") }, NO_IMPORT],
  [
    'a caught ImportError, beside a test that passes',
    DOUBTED,
    { [path]: python(TRIED, "@pytest.mark.skipif(more is None, reason='later')") + text },
    NO_IMPORT,
  ],
  ['a plain skip', DOUBTED, { [path]: python('', "@pytest.mark.skip(reason='later')") }, SKIPPED],
  [
    'other platforms, a known bug, a declared extra, a helper and a fixture',
    LEFT_ALONE,
    {
      [path]: python('', "@pytest.mark.skipif(sys.platform != 'win32', reason='needs a registry')"),
      'tests/test_registry.py': python("more = pytest.importorskip('winreg')"),
      'tests/test_bug.py': python('', '@pytest.mark.xfail'),
      'tests/test_extra.py': `import pytest\n${text}${BESIDE}`,
      'tests/helpers.py': 'def test_client():\n    return 1\n',
      'tests/fixtures/sample.py': text,
    },
    undefined,
    { 'requirements-extra.txt': 'more>=1\n' },
  ],
  [
    'a skip that old tests make too',
    NOTED,
    { [path]: python("more = pytest.importorskip('more')") },
    undefined,
    { 'tests/test_extra.py': python("more = pytest.importorskip('more')") },
  ],
]);

const tagged = (tag, text) => `//go:build ${tag}\n\n${text}`;
withRunner('go', PROJECTS.go, (text, path) => [
  ['a tag that nothing sets', DOUBTED, { [path]: tagged('later', text) }, NOT_RUN],
  ['a wrong name', DOUBTED, { 'new_tests.go': text }, NOT_RUN],
  ['a skip', DOUBTED, { [path]: text.replace('\tif', '\tt.Skip("later")\n\tif') }, SKIPPED],
  [
    'other platforms, and a tag that old tests have',
    NOTED,
    { [path]: tagged('windows', text), 'a_darwin_test.go': text, 'b_test.go': tagged('database', text) },
    undefined,
    { 'c_test.go': tagged('database', text.replace('joins', 'stores')) },
  ],
]);

withRunner('cargo', PROJECTS.cargo, (text, path) => [
  ['a folder that is not picked up', DOUBTED, { 'tests/more/new.rs': text }, NOT_RUN],
  ['an ignored test', DOUBTED, { [path]: text.replace('#[test]', '#[test]\n#[ignore]') }, SKIPPED],
  [
    'another platform, and a module of a test program',
    LEFT_ALONE,
    { [path]: `#![cfg(windows)]\n${text}`, 'tests/all/main.rs': 'mod part;\n', 'tests/all/part.rs': text },
  ],
]);
