import t from 'tap';
import {
  BUG,
  fix,
  fixed,
  fromNothing,
  green,
  LOWER,
  NODE_TEST,
  onAssertion,
  PLAIN_SPACES,
  plainTest,
  red,
  SPACES,
  source,
  suite,
  testFile,
  tests,
  WORDS,
} from '../../support/slug.js';
import { judgeAll, withBubblewrap } from '../../support/workshop.js';

t.test('tests-pass', withBubblewrap, async (t) => {
  const generated = "test('made at ' + process.hrtime.bigint(), () => {});";
  const BROKEN = "test('needs a printer', () => assert.fail());";
  judgeAll(t, { base: red, tests }, [
    ['a fix', 'witnessed', { work: fix, says: /"rung":"test-run","sandbox":"bubblewrap"/ }],
    ['a fix, with no base', 'witnessed', { work: fix, noBase: true }],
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
    ['generated names', 'witnessed', { base: { ...red, ...suite(LOWER, generated, SPACES) }, work: fix }],
    [
      'tests that could not load at the base',
      'witnessed',
      {
        base: { ...green, 'test/new.test.js': testFile("require('../src/new.js');", LOWER) },
        work: { 'src/new.js': 'exports.a = 1;\n' },
      },
    ],
    ['a project begun from nothing', 'witnessed', fromNothing],
    [
      'held-out tests for a project begun from nothing',
      'witnessed',
      { ...fromNothing, holdout: { 'test/hidden.test.js': testFile(SPACES.replace('joins', 'secret')) } },
    ],
    [
      'a test that was always skipped, and one that is ignored',
      'witnessed',
      {
        base: { ...red, ...suite(SPACES, BROKEN, LOWER.replace('test(', 'test.skip(')) },
        tests: { ignore: ['needs a *'] },
        work: fix,
      },
    ],
    [
      'a test changed and another dropped, with leave',
      'witnessed',
      {
        work: { 'src/slug.js': source(`'/' + ${BUG}`), ...suite(LOWER.replace("'hi'", "'/hi'")) },
        allow: ['test/slug.test.js'],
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
    ['a mount that is not there', 'refused', { tests: { mounts: ['/no/such/folder'] }, says: /does not exist/ }],
    ['a report outside the checkout', 'refused', { tests: { junit: '../junit.xml' }, says: /inside the checkout/ }],
  ]);
});
