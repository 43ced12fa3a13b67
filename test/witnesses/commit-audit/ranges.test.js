import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import t from 'tap';
import { audit, BUGGY, COMMENT, DOCS, FIX, NEW_TEST, project, reasonOf } from './audit.js';

const UNDO = { 'src/cart.js': BUGGY };
const TICK = { 'prd.json': '{}' };
const fromBase = (t, repo) => reasonOf(t, repo, { base: repo.base });
const asRange = (t, repo) => reasonOf(t, repo, { rangeStart: repo.base });

t.test('from a base, and as a range', async (t) => {
  for (const [lenient, strict, ...commits] of [
    ['NO_COMMITS', 'NO_COMMITS'],
    ['OK', 'OK', ['fix: total', FIX], ['wip', DOCS], ['chore: update progress', TICK]],
    ['OK', 'BOOKKEEPING_ONLY', ['fix: total', FIX], ['feat: mark the story complete', TICK]],
    ['OK', 'DOCS_ONLY', ['fix: total', DOCS], ['fix: total', FIX]],
    ['DOCS_ONLY', 'DOCS_ONLY', ['fix: total', DOCS], ['docs: more', { 'guide.md': 'More.' }]],
    ['BOOKKEEPING_ONLY', 'BOOKKEEPING_ONLY', ['chore: update progress', TICK]],
    ['CANCELLED_OUT', 'CANCELLED_OUT', ['fix: total', FIX], ['Revert "fix: total"', UNDO]],
    ['CANCELLED_OUT', 'CANCELLED_OUT', ['fix: total', FIX], ['Tidy', COMMENT], ['docs: prices', DOCS]],
    ['CANCELLED_OUT', 'CANCELLED_OUT', ['fix: total', FIX], ['wip', { ...UNDO, ...TICK }]],
    ['NO_NET_CHANGE', 'NO_NET_CHANGE', ['docs: prices', DOCS], ['docs: undo', { 'README.md': '# Cart\n' }]],
    ['OK', 'OK', ['test: tax', NEW_TEST], ['Remove the test', { 'test/tax.test.js': null }], ['fix: total', FIX]],
  ]) {
    const repo = project(...commits);
    const name = commits.map(([subject]) => subject).join(', ');
    t.strictSame([await fromBase(t, repo), await asRange(t, repo)], [lenient, strict], name);
  }
});

t.test('a careless claim of tests is made good by tests', async (t) => {
  const repo = project(['Add tests', FIX], ['fix: limit', { 'limits.yaml': 'items: 50\n' }]);
  const careless = repo.git('rev-parse', 'HEAD~');
  t.equal(await fromBase(t, repo), 'NO_TESTS_CHANGED');
  repo.commit('wip', NEW_TEST);
  t.match(await audit(t, repo, { base: repo.base }), {
    outcome: 'witnessed',
    findings: [{ code: 'NO_TESTS_CHANGED', subject: careless, blocking: false }],
  });
});

t.test('work that was only ever called wip needs a subject of its own', async (t) => {
  const repo = project(['wip', FIX], ['fix: total', {}]);
  t.equal(await fromBase(t, repo), 'NOTHING_CLAIMED');
  repo.git('reset', '--soft', repo.base);
  repo.commit('fix: total');
  t.equal(await fromBase(t, repo), 'OK');
});

/** `main` gains a fix while a branch gains `files`. */
function diverged(subject, files) {
  const repo = project(['fix: limit', { 'limits.yaml': 'items: 50\n' }]);
  repo.git('switch', '--create', 'topic', repo.base);
  repo.commit(subject, files);
  return repo;
}

t.test('a merge on its own stands for the commits that it brought in', async (t) => {
  for (const [expected, files, strategy] of [
    ['OK', FIX, 'ort'],
    ['COMMENTS_ONLY', COMMENT, 'ort'],
    ['CANCELLED_OUT', FIX, 'ours'],
  ]) {
    const repo = diverged('fix: total', files);
    repo.git('switch', 'main');
    repo.git('merge', '--no-edit', '--strategy', strategy, 'topic');
    t.equal(await reasonOf(t, repo), expected);
    t.equal(await asRange(t, repo), expected === 'COMMENTS_ONLY' ? expected : 'OK', 'in a range it is skipped');
  }
});

t.test('what only the start of a range has is not the work of its end', async (t) => {
  const repo = diverged('fix: total', FIX);
  const rangeStart = repo.git('rev-parse', 'main');
  t.equal(await reasonOf(t, repo, { rangeStart }), 'OK');
  repo.commit('Revert "fix: total"', UNDO);
  t.equal(await reasonOf(t, repo, { rangeStart }), 'CANCELLED_OUT');
});

t.test('bench/history.js counts verdicts and names the commits turned away', async (t) => {
  const script = fileURLToPath(new URL('../../../bench/history.js', import.meta.url));
  const { dir } = project(['fix: total', DOCS], ['wip', FIX]);
  const output = execFileSync(process.execPath, [script, dir, '2'], { encoding: 'utf8' });
  t.match(output, /contradicted \(DOCS_ONLY\): fix: total\n2 commits: 0 accepted .* 1 contradicted .* 1 abstained/);
});
