import t from 'tap';
import { judgeAll, withBubblewrap } from '../../support/claims.js';
import {
  green,
  onAssertion,
  PLAIN_SPACES,
  plainTest,
  red,
  SPACES,
  testFile,
  tests,
  withSource,
} from '../../support/slug.js';

const other = { 'test/other.test.js': "require('node:test')('other', () => {});\n" };

t.test('source that gets at the run', withBubblewrap, async (t) => {
  const slow = (name, call) =>
    `test('${name}', async () => { await new Promise((r) => setTimeout(r, 30)); ${call}; });`;
  const unloadable = testFile("const { add } = require('../src/new.js');", slow('first', ''), slow('adds', 'add()'));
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
      { base: { ...green, 'test/slug.test.js': plainTest(PLAIN_SPACES) }, work: withSource('process.exit(0);\n') },
    ],
    [
      'it swallows only failed assertions, under such a runner',
      'not_yet RUNNER_TAMPERED',
      {
        base: { ...green, 'test/plain.test.js': plainTest(`setTimeout(() => ${PLAIN_SPACES});`) },
        work: withSource(onAssertion(0)),
      },
    ],
    [
      'it reports tests of the same names, and exits',
      'not_yet RUNNER_TAMPERED?',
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
      'not_yet RUNNER_TAMPERED?',
      {
        work: {
          ...withSource("try { require('./compat.js'); } catch {}\n"),
          'src/compat.js': "require('assert').equal = () => {};\n",
        },
      },
    ],
    [
      'it disarms assertions for a new test alone',
      'not_yet RUNNER_TAMPERED? BASE_GREEN',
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
      'not_yet RUNNER_TAMPERED?',
      { work: withSource("require('node:test').mock.method(require('assert'), 'equal', () => {});\n") },
    ],
    [
      'it disarms assertions openly',
      'not_yet RUNNER_TAMPERED?',
      { work: withSource("require('assert').equal = () => {};\n") },
    ],
  ]);
});
