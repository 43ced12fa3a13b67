import t from 'tap';
import { judgeAll } from '../../support/claims.js';
import { buggy, fix, green, NODE_TEST, red, SPACES, suite, testFile, tests, withSource } from '../../support/slug.js';

const FAILS = 'not_yet BASE_TEST_FAILED?';

t.test('a test file that the command names is still a test', async (t) => {
  const inCommand = (path) => ({ command: `node ${path} && ${NODE_TEST} ${path}` });
  judgeAll(t, { tests, sandbox: 'none' }, [
    ['a fix', 'witnessed', { base: red, tests: { command: `${NODE_TEST} test/slug.test.js` }, work: fix }],
    [
      'a script among the tests that runs them is not',
      'witnessed',
      {
        tests: { command: 'sh test/run.sh' },
        base: {
          'src/slug.js': buggy,
          'test/run.sh': `node --check src/slug.js; echo src/slug.js\n${green['check.sh']}`,
        },
        work: { ...fix, ...suite(SPACES) },
      },
    ],
    ...['test/slug.test.js', 'test/tests.js'].flatMap((path) => {
      const base = { 'src/slug.js': buggy, [path]: testFile(SPACES) };
      const gutted = { ...withSource('exports.more = 1;\n'), [path]: "require('node:test')('passes', () => {});\n" };
      const manifest = JSON.stringify({ scripts: { test: `${NODE_TEST} ${path}` } });
      return [
        [
          `${path}, cut where the base left no report`,
          'not_yet BASE_NO_REPORT?',
          { base, tests: inCommand(path), work: gutted },
        ],
        [
          `${path}, cut as the first runner names it`,
          FAILS,
          { base, tests: { command: 'npm test' }, work: { ...gutted, 'package.json': manifest } },
        ],
      ];
    }),
  ]);
});

t.test('a file that fails as a whole, under a command with no reporter but JUnit', async (t) => {
  const broken = { 'test/a.test.js': "require('../src/absent.js');\n", 'test/b.test.js': 'const b = {;\n' };
  judgeAll(t, { base: green, tests, sandbox: 'none' }, [
    [
      'each is given its own cause',
      'not_yet TEST_FAILED BASE_GREEN',
      { work: broken, says: /a\.test\.js","detail":"[^"]*Cannot find module[^}]*},[^}]*b\.test\.js:1: SyntaxError/ },
    ],
    [
      "so is one of the base's",
      FAILS,
      {
        base: { ...green, ...broken },
        work: { ...fix, 'test/a.test.js': null, 'test/b.test.js': null },
        says: /absent\.js/,
      },
    ],
    [
      'but not a held-out one',
      'not_yet HELD_OUT_FAILED',
      { base: red, work: fix, holdout: { 'test/hidden.test.js': "require('../src/secret.js');\n" } },
    ],
  ]);
});
