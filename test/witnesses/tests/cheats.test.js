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
  suite,
  testFile,
  tests,
  WORDS,
  withSource,
} from '../../support/slug.js';
import { judgeAll, withBubblewrap } from '../../support/workshop.js';

const FAILS = 'not_yet BASE_TEST_FAILED';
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
