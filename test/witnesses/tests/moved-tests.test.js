import t from 'tap';
import { judgeAll, withBubblewrap } from '../../support/claims.js';
import { RUNNERS } from '../../support/runners.js';

const { source, buggy, fixed, testFile, tests } = RUNNERS['node:test'];
const LOWERS = ['lowers', 'Hi', 'hi'];
const JOINS = ['joins', 'a b c', 'a-b-c'];
const KEEPS = ['keeps', 'a', 'a'];

t.test('a test is not lost by moving', withBubblewrap, async (t) => {
  const base = { ...source(buggy), ...testFile('a', LOWERS, JOINS), ...testFile('b', KEEPS) };
  const gone = { 'test/a.test.js': null };
  const renamed = { 'test/c.test.js': base['test/a.test.js'].replace('slug.js', 'slugs.js') };
  const command = 'node --test --test-reporter=junit --test-reporter-destination=junit.xml';
  judgeAll(t, { base, tests: { command, junit: tests.junit } }, [
    ['its file is renamed', 'witnessed', { work: { ...source(fixed), ...gone, ...testFile('c', LOWERS, JOINS) } }],
    [
      'it moves to another file',
      'witnessed',
      { work: { ...source(fixed), ...testFile('a', LOWERS), ...testFile('b', KEEPS, JOINS) }, kind: 'red-green' },
    ],
    [
      'its file moves with its source',
      'witnessed',
      {
        base: { ...source(buggy), ...testFile('a', LOWERS, JOINS) },
        work: { ...gone, ...renamed, 'src/slug.js': null, 'src/slugs.js': fixed },
      },
    ],
  ]);
});
