import t from 'tap';
import { assertVerdict, claim, judgeAll, withBubblewrap } from '../../support/claims.js';
import { PROJECTS, RUNNERS, under } from '../../support/runners.js';

const LOWERS = ['works', 'Hi', 'hi'];
const JOINS = ['works', 'a b c', 'a-b-c'];
const ava = { ...PROJECTS.ava, tests: { ...PROJECTS.ava.tests, command: 'npx ava --tap > junit.xml' } };

for (const [name, runner] of Object.entries({ ...RUNNERS, ava })) {
  const { files, source, buggy, fixed, testFile, tests } = runner;
  const options = { ...withBubblewrap, ...runner.needs };
  t.test(`${name}: a fix to one of two tests with one name`, options, async (t) => {
    const base = { ...files, ...source(buggy), ...testFile('a', JOINS), ...testFile('b', LOWERS) };
    assertVerdict(t, await claim(t, { base, work: source(fixed), tests, kind: 'red-green' }), 'witnessed');
  });
}

for (const name of ['node:test', 'vitest', 'pytest']) {
  const { files, source, buggy, fixed, testFile, tests, needs } = RUNNERS[name];
  t.test(`${name}: two packages with the same file and test`, { ...withBubblewrap, ...needs }, async (t) => {
    const one = (row) => ({ ...files, 'pyproject.toml': '', ...source(buggy), ...testFile('slug', row) });
    const command = `for name in a b; do (cd $name && ${tests.command}); done`;
    const evidence = await claim(t, {
      base: { ...files, ...under('a', one(JOINS)), ...under('b', one(LOWERS)) },
      work: under('b', source(fixed)),
      tests: { ...tests, command, junit: '*/junit.xml', runner: name.replace(':test', '') },
    });
    assertVerdict(t, evidence, 'not_yet TEST_FAILED');
    t.match(evidence.findings, [{ subject: /works$/, path: /^a\/tests?\// }]);
  });
}

t.test('ava: one of two tests with one name is deleted', withBubblewrap, async (t) => {
  const { files, source, buggy, fixed, testFile, tests } = ava;
  const base = {
    ...files,
    ...source(buggy),
    ...testFile('a', LOWERS, ['joins', 'a b c', 'a-b-c']),
    ...testFile('b', LOWERS),
  };
  const work = { ...source(fixed), 'test/b.test.js': null };
  assertVerdict(t, await claim(t, { base, work, tests }), 'witnessed TEST_LOST');
});

t.test('ava: a review shows a file that takes its names from data', withBubblewrap, async (t) => {
  const { files, source, buggy, fixed, testFile, tests } = ava;
  const fromData = (row) => ({
    'test/a.test.js': testFile('a', row)['test/a.test.js'].replace("test('works'", "const name = 'works';\ntest(name"),
  });
  const base = { ...files, ...source(buggy), ...fromData(['works', 'a b c', 'a-b c']), ...testFile('b', LOWERS) };
  const work = { ...source(fixed), ...fromData(JOINS), ...testFile('b', LOWERS, ['more', 'A', 'a']) };
  t.match((await claim(t, { base, work, tests })).doubts, [{ path: 'test/b.test.js', alsoPaths: ['test/a.test.js'] }]);
});

t.test('node:test', withBubblewrap, async (t) => {
  const { source, buggy, fixed, testFile } = RUNNERS['node:test'];
  const flags = '--test-reporter=junit --test-reporter-destination=junit.xml';
  const tests = { command: `node --test ${flags} test/*.test.js`, junit: 'junit.xml' };
  const base = { ...source(buggy), ...testFile('a', JOINS), ...testFile('b', LOWERS) };
  const [green, work] = [{ ...base, ...source(fixed) }, source(fixed)];
  const header = "const { describe, it } = require('node:test');\nconst assert = require('node:assert');\n";
  const failing = (call) => `${header}${call}, () => assert.fail());\n`;
  const isUntouched = `${header}it('sees nothing', () => {
    assert.doesNotMatch(JSON.stringify([process.env, process.execArgv, Object.keys(require.cache)]), /preload|\\.loopgate/);
  });`;

  judgeAll(t, { base, work, tests }, [
    [
      'through npm, with NODE_OPTIONS set anew, and unseen by the tests',
      'not_yet TEST_FAILED',
      {
        base: { ...base, 'package.json': '{"scripts":{"test":"node --test"}}', 'test/env.test.js': isUntouched },
        work: source(`${buggy}exports.more = 1;\n`),
        tests: { command: `NODE_OPTIONS="${flags}" npm test` },
        shows: { findings: { length: 1, 0: { subject: /^works$/, path: 'test/a.test.js' } } },
      },
    ],
    [
      'a new file that does not load at the base, with an old name',
      'witnessed',
      {
        base: green,
        work: {
          'src/twice.js': 'exports.twice = (x) => 2 * x;\n',
          'test/c.test.js': `${header}const { twice } = require('../src/twice.js');\nit('works', () => assert.equal(twice(4), 8));\n`,
        },
        kind: 'red-green',
      },
    ],
    [
      'a changed test is shown, and not its namesake',
      'not_yet BASE_TEST_FAILED? BASE_GREEN',
      {
        base: { ...base, ...testFile('a', ['works', 'a b c', 'a-b c']) },
        work: { ...work, ...testFile('a', JOINS), ...testFile('b', LOWERS, ['more', 'A', 'a']) },
        shows: { doubts: [{ subject: /^works$/, path: 'test/a.test.js', line: 4, alsoPaths: { length: 0 } }] },
      },
    ],
    [
      'patterns match as they did, and no file name',
      'witnessed',
      {
        base: { ...base, 'test/c.test.js': failing("it('known'"), 'test/d.test.js': failing("it('canary'") },
        tests: { ignore: ['known', '*.test.js*'], must_fail: ['canary'] },
        says: /2 tests passed/,
      },
    ],
  ]);
});
