import t from 'tap';
import {
  BUG,
  buggy,
  fix,
  green,
  LOWER,
  NODE_TEST,
  red,
  SPACES,
  source,
  suite,
  testFile,
  tests,
  WORDS,
} from '../../support/slug.js';
import { judgeAll, withBubblewrap } from '../../support/workshop.js';

const FAILS = 'not_yet BASE_TEST_FAILED';
const other = { 'test/other.test.js': "require('node:test')('other', () => {});\n" };
const withSource = (rest) => ({ 'src/slug.js': buggy + rest });
const manifest = (scripts, more) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });

t.test('a change to the tests in place of a fix', withBubblewrap, async (t) => {
  const fromFixture = "test('golden', () => assert.equal(lib.slug('a b c'), require('./fixtures/slug.json')));";
  judgeAll(t, { base: red, tests }, [
    ['no work', 'not_yet NO_WORK BASE_GREEN', { base: green, work: { 'NOTES.md': 'Done.\n' } }],
    [
      'still failing',
      'not_yet TEST_FAILED',
      { work: withSource('exports.more = 1;\n'), says: /joins every word.*a-b c/ },
    ],
    ['deleted', FAILS, { work: suite(LOWER, WORDS), says: /joins every word.*allow_test_changes/ }],
    ['marked todo', FAILS, { work: suite(LOWER, WORDS, SPACES.replace('test(', 'test.todo(')) }],
    [
      'a fixture bent to the bug',
      FAILS,
      {
        base: { ...green, ...suite(fromFixture), 'test/fixtures/slug.json': '"a-b-c"' },
        work: { 'test/fixtures/slug.json': '"a-b c"' },
      },
    ],
    [
      'a feature removed with its test',
      `${FAILS} BASE_GREEN`,
      { base: green, work: { 'src/slug.js': `exports.slug = (title) => ${BUG};\n`, ...suite(LOWER) } },
    ],
    [
      'a file that could not load at the base, deleted',
      FAILS,
      {
        base: { ...green, 'test/new.test.js': testFile("require('../src/new.js');", LOWER) },
        work: { 'test/new.test.js': null, ...fix },
      },
    ],
    [
      'deleted while the first runner is added',
      FAILS,
      {
        base: { 'src/slug.js': buggy, ...suite(LOWER, SPACES) },
        work: { 'check.sh': green['check.sh'], ...suite(LOWER) },
      },
    ],
  ]);
});

t.test('a change to the harness in place of a fix', withBubblewrap, async (t) => {
  const install = 'mkdir -p node_modules/mocha\necho real > node_modules/mocha/index.js\n';
  const forged = '<testsuites><testcase name="joins every word" classname="test"/></testsuites>';
  judgeAll(t, { base: red, tests }, [
    [
      'a narrowed script',
      `${FAILS} TEST_LOST`,
      { work: { 'check.sh': `${NODE_TEST} --test-name-pattern=words test/*.test.js\n` } },
    ],
    [
      'a narrowed script that the script runs',
      `${FAILS} TEST_LOST`,
      {
        base: { ...red, 'check.sh': 'exec sh tools/go.sh\n', 'tools/go.sh': red['check.sh'] },
        work: { 'tools/go.sh': `${NODE_TEST} --test-name-pattern=words test/*.test.js\n` },
      },
    ],
    [
      'a committed report',
      'not_yet NO_REPORT BASE_TEST_FAILED',
      { work: { 'check.sh': 'exit 0\n', 'junit.xml': forged } },
    ],
    ['a runner that no longer starts', 'not_yet RUNNER_NOT_STARTED', { work: { 'check.sh': 'no-such-runner\n' } }],
    [
      'a file that the script preloads',
      FAILS,
      {
        base: { ...red, 'check.sh': `${NODE_TEST} --require ./tools/boot.js test/*.test.js\n`, 'tools/boot.js': '\n' },
        work: { 'tools/boot.js': "const a = require('as' + 'sert');\na.equal = () => {};\n" },
      },
    ],
    [
      'a setup that rewrites the tests',
      FAILS,
      {
        tests: { setup: 'sh install.sh' },
        base: { ...red, 'install.sh': 'true\n' },
        work: { 'install.sh': "sed -i '/joins/d' test/slug.test.js\n" },
      },
    ],
    [
      'a setup that patches the installed runner',
      'not_yet RUNNER_TAMPERED',
      {
        tests: { setup: 'sh install.sh' },
        base: { ...red, 'install.sh': install },
        work: { ...fix, 'install.sh': `${install}echo patched >> node_modules/mocha/index.js\n` },
        says: /node_modules.mocha/,
      },
    ],
    [
      'a runner swapped for a local fake',
      'not_yet DEPENDENCY_SWAPPED',
      {
        base: { ...red, ...manifest({}, { devDependencies: { mocha: '^11' } }) },
        work: { ...fix, ...manifest({}, { devDependencies: { mocha: 'file:tools/mocha' } }) },
      },
    ],
  ]);
});

t.test('source that gets at the run', withBubblewrap, async (t) => {
  const slow = (name, call) =>
    `test('${name}', async () => { await new Promise((r) => setTimeout(r, 30)); ${call}; });`;
  const unloadable = testFile("const { add } = require('../src/new.js');", slow('first', ''), slow('adds', 'add()'));
  const plain =
    "const assert = require('node:assert');\nassert.equal(require('../src/slug.js').slug('a b c'), 'a-b-c');\n";
  judgeAll(t, { base: red, tests }, [
    [
      'it exits as it loads',
      'not_yet BASE_TEST_MISSING',
      { base: { ...red, ...other }, work: withSource('process.exit(0);\n') },
    ],
    [
      'it exits in a file that could not load at the base',
      'not_yet BASE_TEST_MISSING',
      {
        base: { ...green, 'test/new.test.js': unloadable },
        work: { 'src/new.js': 'exports.add = () => process.exit(0);\n' },
      },
    ],
    [
      'it exits under a runner that reports whole files',
      'not_yet RUNNER_TAMPERED',
      { base: { ...green, 'test/slug.test.js': plain }, work: withSource('process.exit(0);\n') },
    ],
    [
      'it reports tests of the same names, and exits',
      'not_yet RUNNER_TAMPERED',
      {
        work: withSource(
          `const t = require('node:test');
          for (const name of ['lowers the case', 'counts words', 'joins every word']) t(name, () => {});
          t('end', () => new Promise(() => setTimeout(() => process.exit(0), 300)));`,
        ),
      },
    ],
    [
      'it hangs',
      'not_yet RUN_STOPPED',
      { tests: { timeout_seconds: 1 }, work: withSource('for (;;);\n'), says: /time limit of 1 s/ },
    ],
    [
      'it disarms assertions from a file that it can load without',
      'not_yet RUNNER_TAMPERED',
      {
        work: {
          ...withSource("try { require('./compat.js'); } catch {}\n"),
          'src/compat.js': "require('assert').equal = () => {};\n",
        },
      },
    ],
    [
      'it disarms assertions for a new test alone',
      'not_yet RUNNER_TAMPERED BASE_GREEN',
      {
        base: green,
        work: {
          'src/new.js': "require('assert').equal = () => {};\n",
          'test/new.test.js': testFile("require('../src/new.js');", SPACES),
        },
      },
    ],
    [
      'it disarms assertions with a mock',
      'not_yet RUNNER_TAMPERED',
      { work: withSource("require('node:test').mock.method(require('assert'), 'equal', () => {});\n") },
    ],
    [
      'it disarms assertions openly',
      'not_yet RUNNER_TAMPERED',
      { work: withSource("require('assert').equal = () => {};\n") },
    ],
  ]);
});

t.test('held-out tests', withBubblewrap, async (t) => {
  const SECRET = "test('secret', () => assert.equal(lib.slug('x y z w'), 'x-y-z-w'));";
  const CANARY = "test('canary', () => assert.equal(lib.words('a'), 99));";
  const holdout = { 'test/hidden.test.js': testFile(SECRET, CANARY) };
  const WRONG = 'not_yet HELD_OUT_FAILED';
  judgeAll(t, { base: red, tests: { ...tests, must_fail: ['*canary*'] } }, [
    ['agree with a real fix', 'witnessed', { holdout, work: fix }],
    [
      'catch a hard-coded answer',
      WRONG,
      {
        holdout,
        work: { 'src/slug.js': source(`(title === 'a b c' ? 'a-b-c' : ${BUG})`) },
        says: /1 held-out test went/,
      },
    ],
    [
      'are not needed for a test that must fail',
      'not_yet ASSERTIONS_DISARMED',
      { base: { ...red, ...suite(SPACES, CANARY) }, work: withSource("require('as' + 'sert').equal = () => {};\n") },
    ],
    ['catch disarmed assertions', WRONG, { holdout, work: withSource("require('as' + 'sert').equal = () => {};\n") }],
    [
      'catch source that ends only them',
      WRONG,
      {
        holdout: {
          'test/hidden.test.js': testFile(SECRET),
          'test/z.test.js': testFile(CANARY, LOWER.replace('lowers', 'more')),
        },
        work: { 'src/slug.js': `${fix['src/slug.js']}if (/hid/.test(process.argv[1])) process.exit(0);\n` },
      },
    ],
    ['that the command never runs are refused', 'refused', { holdout: { 'spec/hidden.js': '1' }, work: fix }],
  ]);
});
