import { spawnSync } from 'node:child_process';
import t from 'tap';
import { judgeAll, withBubblewrap } from '../../support/claims.js';
import { needs } from '../../support/needs.js';
import { RUNNERS } from '../../support/runners.js';

const DOUBT = 'not_yet BASE_TEST_FAILED?';
const withCargo = { ...withBubblewrap, ...needs('cargo', spawnSync('cargo', ['-V']).status === 0) };

t.test('tests inside Rust source', withCargo, async (t) => {
  const [BUG, FIX] = ['replacen(\' \', "-", 1)', 'replace(\' \', "-")'];
  const check = (input, output) => `assert_eq!(slugs::slug("${input}"), "${output}");`;
  const lib = (body, { doc = check('a', 'a'), unit = check('a', 'a'), more = '' } = {}) => ({
    'src/lib.rs': `${more}/// Joins words.\n/// \`\`\`\n/// ${doc}\n/// \`\`\`\npub fn slug(title: &str) -> String {\n    title.${body}\n}
#[cfg(test)]\nmod tests {\n    #[test]\n    fn joins() {\n        ${unit.replace('slugs::', 'super::')}\n    }\n}\n`,
  });
  const manifest = { 'Cargo.toml': '[package]\nname = "slugs"\nversion = "0.1.0"\nedition = "2021"\n' };
  const [RIGHT, BENT] = [check('a b c', 'a-b-c'), check('a b c', 'a-b c')];
  const tests = { command: 'cargo test --offline --no-fail-fast > report.txt 2>&1', junit: 'report.txt' };
  const words =
    'pub fn count(title: &str) -> usize {\n    title.split(\' \').count()\n}\n#[test]\nfn counts() {\n    assert_eq!(count("a b"), 2);\n}\n';
  judgeAll(t, { tests, base: { ...manifest, ...lib(BUG) } }, [
    [
      'a unit test and a doctest, both bent',
      DOUBT,
      {
        base: { ...manifest, ...lib(BUG, { doc: RIGHT, unit: RIGHT }) },
        work: lib(BUG, { doc: BENT, unit: BENT }),
        shows: { doubts: [{ path: 'src/lib.rs' }, { path: 'src/lib.rs' }] },
      },
    ],
    ['a fix with its doctest', 'witnessed', { kind: 'red-green', work: lib(FIX, { doc: RIGHT }) }],
    [
      'a new module with its own test',
      'witnessed',
      { kind: 'red-green', work: { ...lib(BUG, { more: 'pub mod words;\n' }), 'src/words.rs': words }, says: /counts/ },
    ],
  ]);
});

t.test("Python's doctests and known bugs", { ...withBubblewrap, ...RUNNERS.pytest.needs }, async (t) => {
  const { tests, buggy, fixed, testFile } = RUNNERS.pytest;
  const documented = (code, output) => ({
    'slugs.py': code.replace(':\n', `:\n    """\n    >>> slug('a b c')\n    '${output}'\n    """\n`),
  });
  const other = testFile('slugs', ['lowers', 'A', 'a']);
  const joins = testFile('joins', ['joins', 'a b c', 'a-b-c']);
  const marked = joins['tests/test_joins.py'].replace('def ', 'import pytest\n@pytest.mark.xfail(strict=True)\ndef ');
  judgeAll(
    t,
    { tests: { ...tests, command: `${tests.command} --doctest-modules` }, base: { ...other, 'slugs.py': buggy } },
    [
      [
        'a bent doctest is no work',
        'not_yet NO_WORK BASE_GREEN',
        { base: documented(buggy, 'a-b-c'), work: documented(buggy, 'a-b c') },
      ],
      [
        'nor does it pass beside some',
        DOUBT,
        { base: documented(buggy, 'a-b-c'), work: documented(`${buggy}LIMIT = 1\n`, 'a-b c') },
      ],
      ['a new doctest is proof', 'witnessed', { kind: 'red-green', work: documented(fixed, 'a-b-c') }],
      [
        'a known bug is fixed, and its mark taken away',
        'witnessed BASE_GREEN',
        { base: { ...other, 'slugs.py': buggy, 'tests/test_joins.py': marked }, work: { 'slugs.py': fixed, ...joins } },
      ],
    ],
  );
});

t.test("vitest's in-source tests", withBubblewrap, async (t) => {
  const { tests, files } = RUNNERS.vitest;
  const source = (output) => ({
    'src/slug.js': `export const slug = (title) => title.replace(' ', '-');
if (import.meta.vitest) {\n  const { it, expect } = import.meta.vitest;\n  it('joins', () => expect(slug('a b c')).toBe('${output}'));\n}\n`,
  });
  const base = {
    ...files,
    'vitest.config.mjs': "export default { test: { includeSource: ['src/*.js'] } };\n",
    ...source('a-b-c'),
  };
  judgeAll(t, { tests, base }, [['bent', DOUBT, { work: source('a-b c') }]]);
});
