import t from 'tap';
import { judgeAll, withBubblewrap } from '../../support/claims.js';
import {
  fix,
  fixed,
  green,
  LOWER,
  NODE_TEST,
  onAssertion,
  PLAIN_SPACES,
  plainTest,
  red,
  SPACES,
  testFile,
  tests,
  WORDS,
} from '../../support/slug.js';

t.test('tests-pass', withBubblewrap, async (t) => {
  judgeAll(t, { base: red, tests }, [
    ['a fix', 'witnessed', { work: fix, says: /"rung":"test-run","sandbox":"bubblewrap"/ }],
    [
      'a fix with its test',
      'witnessed',
      { base: green, work: { ...fix, 'test/new.test.js': testFile(SPACES) }, kind: 'red-green' },
    ],
    [
      'a fix that held-out tests agree with',
      'witnessed',
      { work: fix, holdout: { 'test/hidden.test.js': testFile(SPACES.replace('joins', 'secret')) } },
    ],
    ['a fix, with no sandbox', 'witnessed', { work: fix, sandbox: 'none', says: /"sandbox":"none"/ }],
    [
      'tests moved and renamed, and the script with them',
      'witnessed TEST_LOST',
      {
        work: {
          ...fix,
          'test/slug.test.js': null,
          'tests/slug.test.js': testFile(LOWER, WORDS.replace('counts', 'tallies'), SPACES),
          'check.sh': `${NODE_TEST} tests/*.test.js\n`,
        },
      },
    ],
    [
      'a preload and a reporter that only read like tampering',
      'witnessed RUNNER_TOUCHED',
      {
        work: {
          ...fix,
          'support/globals.js': "globalThis.test = require('node:test');\n",
          'src/export.js': "exports.save = (write) => write('junit.xml', '<testcase/>');\n",
          'check.sh': `${NODE_TEST} --require ./support/globals.js test/*.test.js\n`,
        },
      },
    ],
    [
      'a whole-file test with its own handler for errors, and source that can exit',
      'witnessed',
      {
        base: { ...green, 'test/plain.test.js': plainTest(`${onAssertion(1)}\n${PLAIN_SPACES}`) },
        work: { 'src/slug.js': `${fixed}if (require.main === module) process.exit(0);\n` },
      },
    ],
    [
      'tests that could not load at the base',
      'witnessed',
      {
        base: { ...green, 'test/new.test.js': testFile("require('../src/new.js');", LOWER) },
        work: { 'src/new.js': 'exports.a = 1;\n' },
      },
    ],
    [
      'a new dependency, which the base lacks',
      'witnessed',
      {
        tests: { setup: 'sh install.sh', setup_inputs: ['wanted.txt'] },
        base: {
          ...red,
          'wanted.txt': '',
          'install.sh':
            'for name in $(cat wanted.txt); do mkdir -p node_modules/$name; echo "exports.dash = 45" > node_modules/$name/index.js; done\n',
        },
        work: {
          'wanted.txt': 'dash\n',
          'src/slug.js': fixed.replace("'-'", "String.fromCharCode(require('dash').dash)"),
        },
      },
    ],
    [
      'tests that setup builds',
      'witnessed',
      { tests: { setup: 'mkdir out && cp -r src test out', command: `${NODE_TEST} out/test/*.test.js` }, work: fix },
    ],
  ]);
});

t.test('what cannot be looked at is refused', withBubblewrap, async (t) => {
  judgeAll(t, { base: red, work: fix, tests }, [
    [
      'a runner that starts nowhere',
      'refused RUNNER_NOT_STARTED',
      { tests: { command: 'no-such-runner' }, says: /not found/ },
    ],
    [
      'a setup that works nowhere',
      'refused SETUP_FAILED',
      { tests: { setup: 'echo offline; exit 3' }, says: /code 3.*offline/ },
    ],
    ['red-green with no base', 'refused', { kind: 'red-green', noBase: true, says: /needs a base/ }],
    ['a mount that is not there', 'refused', { tests: { mounts: ['/no/such/folder'] }, says: /does not exist/ }],
    ['a report outside the checkout', 'refused', { tests: { junit: '../junit.xml' }, says: /inside the checkout/ }],
  ]);
});
