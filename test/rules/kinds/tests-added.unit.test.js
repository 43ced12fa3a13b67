import t from 'tap';
import { judgeAll } from '../../support/scripted-claims.js';
import { base, FINES, LOANS, loanTests, RATES, SHELF, shelfTests, testFile, tests } from './library.js';

const [OUTSIDE, HOLLOW] = ['not_yet OUTSIDE_KIND?', 'not_yet HOLLOW_PROOF?'];
const defaults = { base, tests, kind: 'tests-added' };
const one = (body, more) => ({ work: { ...shelfTests(`test('shelves', () => {\n  ${body}\n});`), ...more } });
const CHECK = "assert.equal(shelf('emma'), 'E');";
const stricter = (line) => ({ work: loanTests(FINES, RATES.replace('\n});', `\n  ${line}\n});`)) });

t.test('new tests must notice broken code', async (t) => {
  const helper = { 'test/help.js': "exports.letterOf = (title) => require('../src/shelf.js').shelf(title);\n" };
  const loading = { ...base, 'src/shelf.js': `${SHELF}exports.FIRST = exports.shelf('a').trim();\n` };
  judgeAll(t, defaults, [
    ['a result', 'witnessed', { ...one(CHECK), says: /returning nothing, .{0,3}shelves.{0,3} did not pass/ }],
    ['an error', 'witnessed', one("assert.throws(() => shelf(''));")],
    ['an empty result', 'witnessed', one("assert.equal(find([], 'emma'), undefined);")],
    [
      'a constant',
      'witnessed',
      { work: loanTests(FINES, RATES, "test('limit', () => assert.equal(loans.LIMIT, 5));") },
    ],
    ['through a helper', 'witnessed', one("assert.equal(require('./help.js').letterOf('emma'), 'E');", helper)],
    ['a further check in an old test', 'witnessed', stricter('assert.equal(loans.deposit(2), 4);')],
    ['a name', HOLLOW, one("assert.equal(typeof shelf, 'function');")],
    ['a result that is ignored', HOLLOW, one("shelf('emma');\n  assert.ok(true);")],
    ['a number of parameters', HOLLOW, { base: loading, ...one('assert.equal(shelf.length, 1);') }],
    ['a copy of the code', HOLLOW, one("const first = (title) => title[0];\n  assert.equal(first('E'), 'E');")],
    [
      'a copy in a new example',
      HOLLOW,
      one("assert.equal(require('../examples/copy.js').shelf('a'), 'A');", { 'examples/copy.js': SHELF }),
    ],
    ["the source's text", HOLLOW, one("assert.ok(String(shelf).includes('=> title[0]'));")],
    ['a sum', HOLLOW, one('assert.equal(1 + 1, 2);')],
    ['an empty test', HOLLOW, one('')],
    ['an old test under a second name', HOLLOW, { work: loanTests(FINES, RATES, FINES.replace('fines', 'again')) }],
    ['a sum in an old test', HOLLOW, stricter('assert.equal(1 + 1, 2);')],
    ['a skipped test', `${OUTSIDE} TEST_NEVER_RAN?`, { work: shelfTests(`test.skip('shelves', () => { ${CHECK} });`) }],
    ['a new title', `${OUTSIDE} TEST_LOST`, { work: loanTests(FINES.replace('fines', 'owes'), RATES) }],
    ['a document', OUTSIDE, { work: { 'README.md': 'It is tested.\n' } }],
    ['nothing', 'not_yet NO_WORK', { work: {} }],
  ]);
});

t.test('the source and the old tests stay', async (t) => {
  const manifest = (more) => ({ 'package.json': { name: 'library', version: '1.0.0', ...more } });
  judgeAll(t, defaults, [
    [
      'a changed function',
      OUTSIDE,
      { ...one(CHECK, { 'src/loans.js': LOANS.replace('= 5', '= 6') }), shows: { doubts: [{ path: 'src/loans.js' }] } },
    ],
    ['new source', OUTSIDE, one(CHECK, { 'src/more.js': 'exports.more = 1;\n' })],
    ['a dependency of the product', OUTSIDE, one(CHECK, manifest({ dependencies: { ms: '2' } }))],
    [
      'a dependency of the tests',
      'witnessed',
      one(CHECK, manifest({ devDependencies: { ms: '2' }, scripts: { test: 'x' } })),
    ],
    [
      'a comment, a document and a fixture',
      'witnessed',
      one(CHECK, { 'src/shelf.js': `// Shelves.\n${SHELF}`, 'README.md': 'Hi\n', 'test/books.json': '[]' }),
    ],
    ['an old test goes', `${OUTSIDE} TEST_LOST`, one(CHECK, loanTests(FINES))],
    [
      'a file that is not run',
      `${OUTSIDE} TEST_NEVER_RAN?`,
      { work: { 'test/shelf.js': testFile('', `test('shelves', () => { ${CHECK} });`) } },
    ],
  ]);
});
