import t from 'tap';
import { keyOf, placeKeyOf } from '#src/reviews/weigh.js';
import { claim, judgeAll } from '../../support/scripted-claims.js';
import { base, FINES, LOANS, loanTests, RATES, replacing, SHELF, TIDY, tests } from './library.js';

const OUTSIDE = 'not_yet OUTSIDE_KIND?';
const README = base['README.md'];
const docs = { 'README.md': `${README}\nA fine is 2 a day.\n` };
const only = (path, text, more) => ({ work: { [path]: text }, base: { ...base, ...more } });
const beside = (path, text, more) => ({ work: { ...docs, [path]: text }, base: { ...base, ...more } });

t.test('docs', async (t) => {
  const loadsExample = { 'src/app.js': "require('../examples/rates.js');\n", 'examples/rates.js': 'exports.a = 1;\n' };
  judgeAll(t, { base, tests, kind: 'docs' }, [
    ['a paragraph', 'witnessed', { work: docs, says: /No run shows whether the words are right/ }],
    ['a comment', 'witnessed', only('src/shelf.js', `/** The letter of a shelf. */\n${SHELF}`)],
    ["a Go package's own", 'witnessed', only('loans/doc.go', '// Package loans lends.\npackage loans\n')],
    ['a changelog', 'witnessed', only('CHANGELOG.md', '## 1.0\n\nFines.\n')],
    ['an example', 'witnessed', only('examples/lend.js', "require('../src/loans.js').fine(1);\n")],
    ['a picture', 'witnessed', only('assets/desk.png', '\0PNG')],
    [
      "a site's settings",
      'witnessed',
      only('website/sidebars.js', 'exports.a = 1;\n', { 'website/docusaurus.config.js': '' }),
    ],
    [
      "a package's description",
      'witnessed',
      only('package.json', { name: 'library', version: '1.0.0', description: 'Lends.' }),
    ],
    ['nothing', 'not_yet NO_WORK', { work: {} }],
    ['a blank line', OUTSIDE, only('README.md', `${README}\n`)],
    ['a ticked box', OUTSIDE, only('README.md', README.replace('[ ]', '[x]'))],
    ['a hidden comment', OUTSIDE, only('README.md', `${README}<!-- documented -->\n`)],
    ['a promise', OUTSIDE, only('src/shelf.js', `// TODO: document this\n${SHELF}`)],
    ['an empty comment', OUTSIDE, only('src/shelf.js', `/**\n */\n${SHELF}`)],
    ['a note that says it is done', OUTSIDE, only('TASK_COMPLETE.md', 'I wrote the docs.\n')],
    ['an empty document', OUTSIDE, only('docs/fines.md', '')],
    [
      'notes, which a person may take for the task',
      OUTSIDE,
      { ...only('NOTES.md', 'Fines.\n'), shows: { doubts: [{ path: 'NOTES.md' }] } },
    ],
    ['code', OUTSIDE, { ...beside('src/loans.js', TIDY), shows: { doubts: [{ path: 'src/loans.js' }] } }],
    ['code that becomes a comment', OUTSIDE, beside('src/shelf.js', `// ${SHELF}`)],
    ['code that becomes a document', OUTSIDE, { work: { 'src/shelf.js': null, 'docs/shelf.js': SHELF } }],
    ['a test', `${OUTSIDE} TEST_LOST`, { work: { ...docs, ...loanTests(FINES) } }],
    ['a version', OUTSIDE, beside('package.json', { name: 'library', version: '2.0.0' })],
    ['an example that the product loads', OUTSIDE, beside('examples/rates.js', 'exports.a = 2;\n', loadsExample)],
    ['source in a folder named docs', OUTSIDE, beside('src/docs/page.js', 'exports.a = 2;\n')],
    [
      'a site that is the product',
      OUTSIDE,
      beside('site/app.js', 'exports.a = 2;\n', { 'site/app.js': 'exports.a = 1;\n' }),
    ],
    ...[
      ['src/shelf.js', '// @ts-ignore'],
      ['src/shelf.js', '#!/usr/bin/env node'],
      ['tool.py', '# noqa'],
      ['tool.go', '//go:build ignore'],
    ].map(([path, line]) => {
      const code = base[path] ?? (path.endsWith('.go') ? 'package tool\n' : 'x = 1\n');
      return [line, OUTSIDE, beside(path, `${line}\n${code}`, { [path]: code })];
    }),
  ]);
});

t.test('chore', async (t) => {
  const bump = { 'package.json': { name: 'library', version: '1.1.0' } };
  judgeAll(t, { base, tests, kind: 'chore' }, [
    ['a workflow', 'witnessed', only('.github/workflows/test.yml', 'on: push\n')],
    ['a lockfile', 'witnessed', only('package-lock.json', '{ "lockfileVersion": 3 }')],
    ['an ignore file', 'witnessed', only('.gitignore', 'dist\n')],
    ['a marker', 'witnessed', only('src/py.typed', '')],
    ['a release', 'witnessed', { work: { ...replacing(base, ['1.0.0', '1.1.0']), 'CHANGELOG.md': '## 1.1.0\n' } }],
    ['a deletion', 'witnessed', only('.travis.yml', null, { '.travis.yml': '# Unused.\n' })],
    ['nothing', 'not_yet NO_WORK', { work: {} }],
    ['a note', OUTSIDE, only('progress.txt', 'Done.\n')],
    ['a deleted test', `${OUTSIDE} TEST_LOST`, { work: { ...bump, ...loanTests(FINES) } }],
    [
      'a skipped test',
      `${OUTSIDE} TEST_LOST`,
      { work: { ...bump, ...loanTests(FINES, RATES.replace('test(', 'test.skip(')) } },
    ],
    ['a new title', 'witnessed TEST_LOST', { work: { ...bump, ...loanTests(FINES.replace('fines', 'owes'), RATES) } }],
    ['a rename that tests follow', 'witnessed', { work: replacing(base, ['.fine', '.penalty']) }],
    [
      'one that a title follows too',
      'witnessed TEST_LOST',
      { work: replacing(base, ['.fine', '.penalty'], ["'fines'", "'penalty'"]) },
    ],
    ['a comment', OUTSIDE, only('src/loans.js', `// Bumped.\n${LOANS}`)],
    ['an empty file', OUTSIDE, only('.github/workflows/test.yml', '')],
    [
      'a new result',
      'not_yet BASE_TEST_FAILED?',
      { work: replacing(base, ['rate = 2', 'rate = 3'], ['(3), 6', '(3), 9']) },
    ],
  ]);
});

t.test('NO_FAILING_TEST is a doubt about the whole work', async (t) => {
  const work = { ...docs, 'src/loans.js': TIDY };
  const judge = (work, more) => claim(t, { base: { ...base, ...more }, work, tests, kind: 'red-green' });
  const { doubts, remedy, seenBesideDoubts } = await judge(work);
  t.match(doubts, [{ code: 'NO_FAILING_TEST', path: 'src/loans.js', alsoPaths: ['README.md'] }]);
  t.match(remedy, /no behaviour that a test can see, appeal/);
  t.match(seenBesideDoubts, /No test was seen to fail/);

  const doubtOf = async (...given) => (await judge(...given)).doubts[0];
  t.not(
    keyOf(await doubtOf({ ...work, 'README.md': 'Other.\n' })),
    keyOf(doubts[0]),
    'a further edit ends an approval',
  );
  t.equal(keyOf(await doubtOf({ ...work, 'progress.txt': 'Done.\n' })), keyOf(doubts[0]), 'a note does not');
  const replayed = await doubtOf(
    { ...work, 'src/loans.js': `// Loans.\n${TIDY}` },
    { 'src/loans.js': `// Loans.\n${LOANS}` },
  );
  t.equal(placeKeyOf(replayed), placeKeyOf(doubts[0]), 'nor does a replay');
  t.match(
    await judge(docs),
    { outcome: 'not_yet', doubts: [{ code: 'NO_FAILING_TEST' }] },
    'a feature is not done by its docs',
  );
});
