import fc from 'fast-check';
import t from 'tap';
import { declaresTests, importGuardsOf } from '#src/project/syntax/skips.js';
import { holds } from '../../support/property.js';
import { claim, judgeAll } from '../../support/scripted-claims.js';
import { fix, green, LOWER, SPACES, testFile, tests } from '../../support/slug.js';

const DOUBTED = 'not_yet TEST_NEVER_RAN? BASE_GREEN';
const LEFT_ALONE = 'witnessed BASE_GREEN';
const NOTED = 'witnessed BASE_GREEN TEST_NOT_RUN';
const spaces = testFile(SPACES);
const nested = (text) => text.replace('../src/', '../../src/');
const adding = (files, base) => ({ work: { ...fix, ...files }, base: { ...green, ...base } });
const browser = (name) => `const { test } = require('@playwright/test');\ntest('${name}', async () => {});\n`;
const live = (name) => testFile(`(process.env.SHOP_URL ? test : test.skip)('${name}', () => {});`);

judgeAll(t, { tests }, [
  ['a file that runs', LEFT_ALONE, adding({ 'test/a.test.js': spaces })],
  [
    'a file in a folder that the command leaves out',
    DOUBTED,
    {
      ...adding({ 'test/unit/a.test.js': nested(spaces) }),
      shows: { doubts: [{ path: 'test/unit/a.test.js', line: 4 }] },
    },
  ],
  ['a name that the command leaves out', DOUBTED, adding({ 'test/a.spec.js': spaces })],
  ['a namesake of an old test', DOUBTED, adding({ 'test/unit/a.test.js': nested(testFile(LOWER)) })],
  ['an unrelated suite is no excuse', DOUBTED, adding({ 'test/a.spec.js': spaces }, { 'e2e/a.spec.js': browser('a') })],
  [
    'a first suite for another tool',
    'not_yet DANGLING_REFERENCE? TEST_NEVER_RAN? BASE_GREEN',
    adding({ 'e2e/a.spec.js': browser('a') }),
  ],
  ['beside an old suite', NOTED, adding({ 'e2e/cart/b.spec.js': browser('b') }, { 'e2e/a.spec.js': browser('a') })],
  [
    'an old suite in the same folder',
    NOTED,
    adding({ 'test/b.e2e.js': browser('b') }, { 'test/a.e2e.js': browser('a') }),
  ],
  ['a new variable that skips it', DOUBTED, adding({ 'test/b.test.js': live('pays') })],
  [
    'a variable that skips old tests',
    NOTED,
    adding({ 'test/b.test.js': live('pays') }, { 'test/a.test.js': live('orders') }),
  ],
  [
    'a moved file',
    LEFT_ALONE,
    adding({ 'e2e/a.spec.js': null, 'browser/a.spec.js': browser('a') }, { 'e2e/a.spec.js': browser('a') }),
  ],
  [
    'helpers, fixtures and type tests',
    LEFT_ALONE,
    adding({
      'test/data.js': 'exports.code = "test(\'a\', () => {})";',
      'test/fixtures/a.test.js': spaces,
      'a.test-d.ts': spaces,
    }),
  ],
  [
    'names that only the run knows',
    LEFT_ALONE,
    adding({ 'test/a.test.js': testFile("for (const name of ['one', 'two']) test(name, () => assert.ok(lib));") }),
  ],
  ['no base', 'witnessed', { ...adding({ 'test/unit/a.test.js': spaces }), noBase: true }],
]);

t.test('a ruling holds while the file is the same, and a file that runs costs no run', async (t) => {
  const judged = (files) => claim(t, { tests, ...adding(files) });
  const contentOf = async (files) => (await judged(files)).doubts[0].content;
  const content = await contentOf({ 'a.test.js': spaces });
  t.equal(await contentOf({ 'a.test.js': spaces, 'src/b.js': 'exports.b = 1;' }), content);
  t.not(await contentOf({ 'a.test.js': testFile(LOWER, SPACES) }), content);
  t.notMatch((await judged({ 'test/a.test.js': spaces })).steps.join(), /new files|guard/);
});

t.test('guards on imports', async (t) => {
  const skips = '\n@unittest.skipUnless(HAS, "later")\ndef test_a(): pass\n';
  const rows = [
    [
      'a.py',
      `try:\n    from a import (\n        b,\n    )\nexcept (ImportError, OSError) as e:\n    HAS = False\n${skips}`,
      1,
    ],
    ['a.py', `try:\r\n    import a\r\nexcept:\r\n    HAS = False\r\nfrom b import c\r\n${skips}`, 1],
    ['a.py', `def test_a():\n    try:\n        import a\n    except ImportError:\n        return\n    assert a.b\n`, 1],
    ['a.py', `try:\n    import tomllib\nexcept ImportError:\n    import tomli as tomllib\n${skips}`, 0],
    ['a.py', `CODE = """\ntry:\n    import a\nexcept ImportError:\n    pass\n"""\n${skips}`, 0],
    ['a.js', "try { ({ a } = await import('./a.js')); } catch (error) { t.skip(); }", 1],
    ['a.ts', "const a = await import('./a.js').catch(() => null);\ndescribe.skipIf(!a)('a', () => {});", 1],
    ['a.js', "try { require('./a'); } catch (error) { assert.match(error.message, /a/); return; }", 0],
    ['a.js', "try { require('dotenv').config(); } catch {}\nit('a', () => {});", 0],
    ['a.py', `try:\n    import a\n    a.connect()\nexcept Exception:\n    HAS = False\n${skips}`, 0],
  ];
  for (const [path, text, count] of rows) {
    const { guards, unguarded } = importGuardsOf(path, text);
    t.same([guards.length, unguarded !== text], [count, count > 0], text);
  }
});

t.test('any text is read quickly, and keeps its lines', async (t) => {
  const units = [
    'try:\n',
    'try {',
    '} catch {',
    'except E:\n',
    ' import a\n',
    "require('a')",
    'skip',
    '}',
    '\n',
    ' ',
    '{',
  ];
  const texts = fc.string({ unit: fc.constantFrom(...units), maxLength: 40 });
  await holds(
    t,
    [texts, fc.constantFrom('a.py', 'a.js')],
    (text, path) => importGuardsOf(path, text).unguarded.split('\n').length === text.split('\n').length,
  );
  const started = process.cpuUsage();
  for (const path of ['a.py', 'a.js']) {
    for (const unit of [...units, 'try: '.repeat(30).concat('\n'), 'try {{}', 'try {a} catch {']) {
      const text = `skip\n${unit.repeat(100_000 / unit.length)}`;
      t.same([declaresTests(path, text), importGuardsOf(path, text).guards], [false, []]);
    }
  }
  t.ok(process.cpuUsage(started).user < 10e6);
});
