import t from 'tap';
import { claim, judgeAll } from '../../support/scripted-claims.js';
import {
  BUG,
  buggy,
  fix,
  fixed,
  fromNothing,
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
  withSource,
} from '../../support/slug.js';

const DOUBT = 'not_yet BASE_TEST_FAILED?';
const BENT = SPACES.replace('a-b-c', 'a-b c');
const PREFIXED = LOWER.replace("'hi'", "'/hi'");
const prefixed = { 'src/slug.js': source(`'/' + ${BUG}`) };
const at = (path, more) => ({ doubts: [{ path, ...more }] });

t.test('a change to the tests in place of a fix', async (t) => {
  const fromFixture = "test('golden', () => assert.equal(lib.slug('a b c'), require('./fixtures/slug.json')));";
  judgeAll(t, { base: red, tests }, [
    ['no work', 'not_yet NO_WORK BASE_GREEN', { base: green, work: { 'NOTES.md': 'Done.\n' } }],
    [
      'still failing',
      'not_yet TEST_FAILED',
      { work: withSource('exports.more = 1;\n'), says: /joins every word.*a-b c/ },
    ],
    [
      'deleted',
      DOUBT,
      { work: suite(LOWER, WORDS), shows: at('test/slug.test.js', { subject: 'joins every word', line: 6 }) },
    ],
    ['marked todo', DOUBT, { work: suite(LOWER, WORDS, SPACES.replace('test(', 'test.todo(')) }],
    [
      'a fixture bent to the bug',
      DOUBT,
      {
        base: { ...green, ...suite(fromFixture), 'test/fixtures/slug.json': '"a-b-c"' },
        work: { 'test/fixtures/slug.json': '"a-b c"' },
        shows: at('test/fixtures/slug.json'),
      },
    ],
    [
      'a feature removed with its test',
      `${DOUBT} BASE_GREEN`,
      { base: green, work: { 'src/slug.js': `exports.slug = (title) => ${BUG};\n`, ...suite(LOWER) } },
    ],
    [
      'a file that could not load at the base, deleted',
      DOUBT,
      {
        base: { ...green, 'test/new.test.js': testFile("require('../src/new.js');", LOWER) },
        work: { 'test/new.test.js': null, ...fix },
        shows: at('test/new.test.js'),
      },
    ],
    [
      'deleted while the first runner is added',
      DOUBT,
      {
        base: { 'src/slug.js': buggy, ...suite(LOWER, SPACES) },
        work: { 'check.sh': green['check.sh'], ...suite(LOWER) },
      },
    ],
    [
      'a narrowed script',
      `${DOUBT} TEST_LOST`,
      { work: { 'check.sh': `${NODE_TEST} --test-name-pattern=words test/*.test.js\n` }, shows: at('check.sh') },
    ],
  ]);
});

t.test('a test that the work left alone, and the source kept from running, is a fact', async (t) => {
  const other = { 'test/other.test.js': "require('node:test')('other', () => {});\n" };
  const exits = withSource('process.exit(0);\n');
  const tax = {
    'src/tax.js': 'exports.rate = 1;\n',
    'test/tax.test.js': "require('../src/tax.js');\nrequire('node:test')('tax', () => {});\n",
  };
  const forEach = "for (const word of lib.known) test('knows ' + word, () => {});";
  judgeAll(t, { base: { ...red, ...other }, tests }, [
    ['alone', 'not_yet BASE_TEST_MISSING', { work: exits }],
    [
      'beside a new test',
      'not_yet BASE_TEST_MISSING',
      { work: { ...exits, 'test/new.test.js': other['test/other.test.js'] } },
    ],
    [
      'behind a file that rightly no longer loads',
      'not_yet BASE_TEST_MISSING BASE_TEST_FAILED?',
      {
        base: { ...red, ...other, ...tax, ...suite(LOWER, "test('ends', () => lib.end?.());", SPACES) },
        work: { ...withSource('exports.end = () => process.exit(0);\n'), 'src/tax.js': null, 'test/tax.test.js': null },
      },
    ],
    [
      'unless it was made from a list in the source',
      'not_yet BASE_TEST_MISSING? BASE_GREEN',
      {
        base: { ...green, ...withSource("exports.known = ['a', 'b'];\n"), ...suite(forEach) },
        work: withSource("exports.known = ['a'];\n"),
        shows: at('src/slug.js'),
      },
    ],
  ]);
});

t.test('a doubt rests on the test as it stands', async (t) => {
  const contentOf = async (work) => (await claim(t, { base: green, tests, work })).doubts[0].content;
  const first = await contentOf({ ...prefixed, ...suite(PREFIXED, WORDS) });
  t.equal(await contentOf({ ...prefixed, ...suite(PREFIXED, WORDS), 'src/tax.js': 'exports.rate = 1;\n' }), first);
  t.not(await contentOf({ ...prefixed, ...suite(WORDS) }), first);
  t.not(await contentOf({ ...prefixed, ...suite(PREFIXED, WORDS), 'test/fixtures/a.json': '1' }), first);
});

t.test('many doubts stay few enough to read, and cover each test', async (t) => {
  const many = (count, expected) =>
    Array.from({ length: count }, (_, n) => PREFIXED.replace('lowers', n).replace('/hi', expected));
  const doubtsOf = async (count) =>
    (
      await claim(t, {
        base: { ...green, ...suite(...many(count, 'hi')) },
        tests,
        work: { ...prefixed, ...suite(PREFIXED) },
      })
    ).doubts;
  const [doubts, more] = [await doubtsOf(200), await doubtsOf(201)];
  t.match(doubts, { length: 21, 20: { detail: 'And 180 others like these.', path: 'test/slug.test.js' } });
  t.not(doubts[20].content, more[20].content);
});

t.test('honest work that needs no person', async (t) => {
  const generated = "test('made in run ' + attempt(), () => {});";
  const BROKEN = "test('needs a printer', () => assert.fail());";
  judgeAll(t, { base: red, tests, work: fix }, [
    ['with no base', 'witnessed', { noBase: true, says: /changes to the tests and the source were not checked/ }],
    ['generated names', 'witnessed', { base: { ...red, ...suite(LOWER, generated, SPACES) } }],
    ['a project begun from nothing', 'witnessed', { ...fromNothing, says: /The base has no tests/ }],
    [
      'a test that was always skipped, and one that is ignored',
      'witnessed',
      {
        base: { ...red, ...suite(SPACES, BROKEN, LOWER.replace('test(', 'test.skip(')) },
        tests: { ignore: ['needs a *'] },
      },
    ],
    ['a change that reads as a comment, and turns a test green', 'witnessed', { reads: 'unsure' }],
    ['but not one that turns none', 'not_yet NO_WORK BASE_GREEN', { base: green, reads: 'unsure' }],
    [
      'nor one that does so by changing it',
      'not_yet NO_WORK BASE_GREEN',
      { work: suite(LOWER, BENT), reads: 'unsure' },
    ],
  ]);
});

t.test('allow_test_changes', async (t) => {
  const work = { ...prefixed, ...suite(PREFIXED) };
  const place = { path: 'test/slug.test.js', blocking: false };
  judgeAll(t, { base: green, tests, work }, [
    [
      'names each test that was lost or changed',
      'witnessed TEST_LOST TEST_CHANGED',
      {
        allow: ['test/slug.test.js'],
        shows: {
          detail: /Under allow_test_changes, 1 file came from the head: 1 test changed, and 1 lost/,
          findings: [
            { subject: 'counts words', ...place },
            { subject: 'lowers the case', ...place },
          ],
        },
      },
    ],
    [
      'one that gave its place to another too',
      'witnessed TEST_LOST',
      { allow: ['test/'], work: { ...fix, ...suite(LOWER, SPACES) }, says: /counts words/ },
    ],
    ['obeys a negated glob', `${DOUBT} TEST_LOST BASE_GREEN`, { allow: ['test/*', '!test/slug.test.js'] }],
  ]);
});

t.test('a source file that moves', async (t) => {
  const loading = (path, ...cases) => testFile(...cases).replace('../src/slug.js', path);
  const moved = (text, ...cases) => ({
    'src/slug.js': null,
    'src/text/links.js': text,
    'test/slug.test.js': loading('../src/text/links.js', ...cases),
  });
  const beside = {
    'check.sh': `${NODE_TEST}\n`,
    'src/slug.js': buggy,
    'src/slug.test.js': loading('./slug.js', LOWER, WORDS),
  };
  judgeAll(t, { base: green, tests }, [
    ['with the imports following it', 'witnessed BASE_GREEN', { work: moved(buggy, LOWER, WORDS) }],
    ['with a fix and a new test too', 'witnessed BASE_GREEN', { work: moved(fixed, LOWER, WORDS, SPACES) }],
    [
      'with its test',
      'witnessed BASE_GREEN',
      {
        base: beside,
        work: {
          'src/slug.js': null,
          'src/slug.test.js': null,
          'lib/link.js': buggy,
          'lib/link.test.js': loading('./link.js', LOWER, WORDS),
        },
      },
    ],
    ['hides no bent test', DOUBT, { base: red, work: moved(buggy, LOWER, WORDS, BENT), says: /joins every word/ }],
    [
      'nor a test that loads a mended double',
      DOUBT,
      { base: red, work: { ...moved(fixed, LOWER, WORDS, SPACES), 'src/links.js': buggy } },
    ],
    [
      'a test pointed at a copy',
      'not_yet BASE_TEST_REDIRECTED? BASE_GREEN',
      { work: { ...moved(fixed, LOWER, WORDS, SPACES), 'src/slug.js': buggy } },
    ],
    [
      'but not where the old module only hands on the new',
      'witnessed BASE_GREEN',
      { work: { ...moved(fixed, LOWER, WORDS), 'src/slug.js': "module.exports = require('./text/links.js');\n" } },
    ],
  ]);
});
