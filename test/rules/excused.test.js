import t from 'tap';
import { createTestsBackend } from '#src/witnesses/tests/index.js';
import { executorFor, withBubblewrap } from '../support/claims.js';
import { TestRepo } from '../support/repo.js';
import { fix, green, LOWER, SPACES, source, suite, testFile, tests, WORDS, withSource } from '../support/slug.js';
import { tableJudgedBy } from '../support/verdicts.js';
import { witnessInputOf } from '../support/witness-input.js';

const LEGACY = "test('keeps the old export', () => assert.equal(lib.legacy, 1));";
const base = { ...green, 'test/legacy.test.js': testFile(LEGACY) };
const work = { ...fix, 'test/new.test.js': testFile(SPACES) };

async function claim(t, { base, work, task = 'Join every word', kind = 'red-green', allow = [], files }) {
  const repo = new TestRepo(base);
  repo.commit('Do the work', work);
  const input = await witnessInputOf(t, repo, {
    config: { tests },
    base: repo.base,
    excusingFor: task,
    allowTestChanges: allow,
    holdout: files && { files, feedback: 'count' },
  });
  return createTestsBackend(await executorFor(t)).look({ kind, ref: 'HEAD' }, input);
}

t.test('a test that fails at the base', withBubblewrap, async (t) => {
  const wrong = "test('trims', () => assert.equal(lib.slug(' a'), 'a'));";
  tableJudgedBy(claim)(t, { base, work }, [
    [
      'is excused, and named',
      'witnessed ALREADY_FAILING',
      { says: /Excused, for failing at the base too: ..keeps the/ },
    ],
    ['must pass where the task asks for it', 'not_yet TEST_FAILED', { task: 'Fix the failing legacy test' }],
    ['must pass under tests-pass', 'not_yet TEST_FAILED', { kind: 'tests-pass' }],
    ['is the proof once it passes', 'witnessed', { work: withSource('exports.legacy = 2 - 1;') }],
    ['may not be deleted', 'not_yet BASE_TEST_FAILED?', { work: { ...work, 'test/legacy.test.js': null } }],
    [
      'hides no test that the work breaks',
      'not_yet TEST_FAILED',
      { work: { ...work, 'src/slug.js': source("title.replaceAll(' ', '-')") }, says: /1 test failed at the head/ },
    ],
    [
      'hides no new failure of the same name',
      'not_yet TEST_FAILED',
      { work: { ...work, 'test/legacy.test.js': testFile(LEGACY, LEGACY) } },
    ],
    [
      'hides no held-out failure of the same name',
      'not_yet HELD_OUT_FAILED? ALREADY_FAILING',
      { files: { 'test/other.test.js': testFile(LEGACY) } },
    ],
    [
      'is not one that the work added to an allowed file',
      'not_yet TEST_FAILED',
      { work: { ...work, ...suite(LOWER, WORDS, wrong) }, allow: ['test/slug.test.js'] },
    ],
    [
      'may be a whole file that does not load',
      'witnessed ALREADY_FAILING',
      { base: { ...green, 'test/old.test.js': "require('../src/gone.js');" } },
    ],
    [
      'is no excuse for a file that does not load, once the work has changed it',
      'not_yet TEST_FAILED',
      {
        base: { ...green, 'test/old.test.js': "require('../src/gone.js');" },
        work: { ...work, 'test/old.test.js': `require('../src/gone.js');\n${testFile(wrong)}` },
      },
    ],
    [
      'is not excused where no test passes',
      'not_yet TEST_FAILED',
      { base: { ...green, ...suite(LEGACY) }, work: fix, kind: 'chore' },
    ],
  ]);
});
