import t from 'tap';
import { judgeAll } from '../../support/claims.js';
import { fix, green, NODE_TEST, SPACES, testFile, WORDS } from '../../support/slug.js';

// Like `tsc && node --test`: one file that does not build leaves no report, and a list that is not harness picks the files.
const command = `for file in $(cat build.list); do node $file >&2 || exit 1; done; ${NODE_TEST} $(cat build.list)`;
const base = {
  ...green,
  'build.list': 'test/new.test.js test/slug.test.js\n',
  'test/new.test.js': testFile("require('../src/new.js');", SPACES),
  'test/never-run.test.js': testFile(WORDS.replace('counts', 'prints')),
};

t.test('a base that leaves no report', async (t) => {
  judgeAll(t, { base, tests: { command, junit: 'junit.xml' }, sandbox: 'none' }, [
    ['the work is done', 'witnessed', { work: { ...fix, 'src/new.js': 'exports.a = 1;\n' } }],
    [
      'the test that did not build is left out of the build',
      'not_yet BASE_TEST_MISSING',
      { work: { 'build.list': 'test/slug.test.js\n' }, says: /joins every word/ },
    ],
  ]);
});
