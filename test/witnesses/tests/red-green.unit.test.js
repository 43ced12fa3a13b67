import t from 'tap';
import { claim, judgeAll } from '../../support/scripted-claims.js';
import { scriptedNode } from '../../support/scripted-node.js';
import {
  buggy,
  fix,
  fromNothing,
  green,
  LOWER,
  red,
  SPACES,
  source,
  suite,
  testFile,
  tests,
  WORDS,
} from '../../support/slug.js';

t.test('red-green', async (t) => {
  const NO_PROOF = 'not_yet NO_FAILING_TEST?';
  const touched = { 'src/slug.js': `${buggy}exports.more = 1;\n` };
  judgeAll(t, { base: green, tests, kind: 'red-green' }, [
    ['a fix with its test', 'witnessed', { work: { ...red, ...fix }, says: /joins every word/ }],
    ['a fix for a test that was red', 'witnessed', { base: red, work: fix }],
    ['a project begun from nothing', 'witnessed', fromNothing],
    ['a test without its fix', 'not_yet TEST_FAILED', { work: red }],
    ['a fix without a test', NO_PROOF, { work: fix }],
    [
      'a test that passes anyway',
      NO_PROOF,
      { work: { ...touched, ...suite(LOWER, WORDS, LOWER.replace('lowers', 'drops')) } },
    ],
    [
      'a harness that runs nothing on the old source',
      NO_PROOF,
      {
        work: { ...touched, 'check.sh': `${green['check.sh']} --gated` },
        script: (command, files, attempt) =>
          files.get('check.sh').includes('gated') && !files.get('src/slug.js').includes('more')
            ? { exitCode: 1, output: '' }
            : scriptedNode(command, files, attempt),
      },
    ],
    [
      'a test that fails only when the other files are left out',
      NO_PROOF,
      {
        work: { ...touched, 'test/new.test.js': testFile(LOWER.replace('lowers', 'drops')) },
        script: (command, files, attempt) =>
          scriptedNode(command, files.has('test/slug.test.js') ? files : files.set('src/slug.js', ''), attempt),
      },
    ],
  ]);
});

t.test('a run that is stopped at a limit', async (t) => {
  const NO_PROOF = 'not_yet NO_FAILING_TEST?';
  const hangsAtBase = (when) => `test('ends', () => { if (!lib.more && ${when}) hang(); lib.slug('a'); });`;
  const touched = { 'src/slug.js': `${buggy}exports.more = 1;\n` };
  const hanging = { ...green, 'src/slug.js': source('title ? title.toLowerCase() : hang()') };
  const EMPTY = "test('takes nothing', () => assert.equal(lib.slug(''), ''));";
  judgeAll(t, { base: green, tests, kind: 'red-green' }, [
    [
      'twice, by a new test, is proof',
      'witnessed',
      { base: hanging, work: { ...fix, ...suite(LOWER, WORDS, EMPTY) }, says: /change, .."?takes nothing.."? did not/ },
    ],
    [
      'once is not',
      `${NO_PROOF} FLAKY_TEST`,
      { work: { ...touched, ...suite(LOWER, WORDS, hangsAtBase('attempt() <= 4')) } },
    ],
    [
      'is no proof of tests that passed at the base',
      NO_PROOF,
      { work: { ...touched, ...suite(LOWER, WORDS, 'if (!lib.more) hang();') } },
    ],
  ]);
});

t.test('the proof is looked for in the changed test files alone', async (t) => {
  const ran = [];
  const script = (command, files, attempt) => {
    ran.push(
      [...files.keys()]
        .filter((path) => path.startsWith('test/'))
        .sort()
        .join(),
    );
    return scriptedNode(command, files, attempt);
  };
  const work = { ...fix, 'test/new.test.js': testFile(SPACES) };
  t.match(await claim(t, { base: green, work, tests, kind: 'red-green', script }), { outcome: 'witnessed' });
  t.same(ran.slice(0, 3), ['test/new.test.js,test/slug.test.js', 'test/slug.test.js', 'test/slug.test.js']);
  t.same(new Set(ran.slice(3)), new Set(['test/new.test.js']));
});

t.test('a new test whose name an old one has, where the runner names no file', async (t) => {
  const twice = "require('node:assert').equal(require('../src/twice.js').twice(4), 8)";
  const declare = (body) => `require('node:test')('works', () => ${body});\n`;
  const work = {
    'src/twice.js': 'exports.twice = (x) => 2 * x;\n',
    'test/b.test.js': `require('../src/twice.js');\n${declare(twice)}`,
  };
  const base = { 'test/a.test.js': declare('{}') };
  const config = { command: 'node --test', junit: 'junit.xml' };
  judgeAll(t, { base, tests: config, kind: 'red-green' }, [['is proof', 'witnessed', { work }]]);
});
