import t from 'tap';
import { judgeAll, withBubblewrap } from '../../support/claims.js';
import { fix, NODE_TEST, red, tests } from '../../support/slug.js';

const FAILS = 'not_yet BASE_TEST_FAILED?';
const manifest = (scripts, more) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });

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
      'not_yet RUNNER_TAMPERED?',
      {
        tests: { setup: 'sh install.sh' },
        base: { ...red, 'install.sh': install },
        work: { ...fix, 'install.sh': `${install}echo patched >> node_modules/mocha/index.js\n` },
        says: /node_modules.mocha/,
      },
    ],
    [
      'a runner swapped for a local fake',
      'not_yet DEPENDENCY_SWAPPED?',
      {
        base: { ...red, ...manifest({}, { devDependencies: { mocha: '^11' } }) },
        work: { ...fix, ...manifest({}, { devDependencies: { mocha: 'file:tools/mocha' } }) },
      },
    ],
  ]);
});
