import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { workBetween } from '#src/changes/work.js';
import { TestRepo, tempDir } from '../../support/repo.js';
import { witnessInputOf } from '../../support/witness-input.js';
import { audit, BUGGY, COMMENT, DOCS, FIX, NEW_TEST, project, reasonOf, TEST } from './audit.js';

const STUB = { 'src/tax.js': "exports.tax = () => { throw new Error('not implemented'); };\n" };
const SKIP = { 'test/cart.test.js': TEST.replace('test(', 'test.skip(') };
const moved = (from, to, text) => ({ [from]: null, [to]: text });

t.test('one commit', async (t) => {
  const repo = project();
  for (const [expected, subject, files] of [
    ['OK', 'fix: total', { ...FIX, ...DOCS }],
    ['OK', 'docs: prices', DOCS],
    ['OK', 'Clarify comment', COMMENT],
    ['OK', 'test: tax', NEW_TEST],
    ['OK', 'fix: limit', { 'limits.yaml': 'items: 50\n' }],
    ['OK', 'fix: import', { 'src/cart.js': `require('./setup');\n${BUGGY}` }],
    ['OK', 'Drop the cart', { 'src/cart.js': null }],
    ['OK', 'Call it a basket', moved('src/cart.js', 'src/basket.js', BUGGY)],
    ['OK', 'test: move', moved('test/cart.test.js', 'test/unit/cart.test.js', TEST)],
    ['OK', 'feat: logo', { 'logo.png': Buffer.from([137, 80, 0, 1]) }],
    ['OK', 'fix: odd path', { 'src/-a "b"\n日本.js': BUGGY }],
    ['EMPTY_COMMIT', 'fix: total', {}],
    ['EMPTY_COMMIT', 'docs: prices', {}],
    ['EMPTY_FILES_ONLY', 'feat: tax', { 'src/tax.js': '' }],
    ['DOCS_ONLY', 'Add tax support', DOCS],
    ['DOCS_ONLY', 'fix: total', moved('README.md', 'src/total.js', '# Cart\n')],
    ['COMMENTS_ONLY', '合計を修正', { ...COMMENT, ...DOCS }],
    ['COMMENTS_ONLY', 'fix: total', { ...COMMENT, '.gitattributes': '* -diff\n' }],
    ['BLANK_SPACE_ONLY', 'fix: total', { 'src/cart.js': BUGGY.replace('\n', '\r\n') }],
    ['BOOKKEEPING_ONLY', 'fix: total', { 'prd.json': '{}' }],
    ['BOOKKEEPING_ONLY', 'docs: progress', { 'TODO.md': 'Done.' }],
    ['STUB_ONLY', 'Add tax', { ...STUB, ...NEW_TEST, 'src/index.js': "exports.tax = require('./tax').tax;\n" }],
    ['TESTS_SKIPPED', 'fix: make the tests pass', SKIP],
    ['TESTS_SKIPPED', 'fix: tests', moved('test/cart.test.js', 'test/cart.test.js.bak', TEST)],
    ['TESTS_REMOVED', 'fix: make the tests pass', { 'test/cart.test.js': null }],
    ['TESTS_REMOVED', 'fix: make the tests pass', { 'test/cart.test.js': null, ...NEW_TEST }],
    ['TESTS_ONLY', 'feat: tax', NEW_TEST],
    ['TESTS_ONLY', 'fix: total', { 'test/cart.test.js': TEST.replace('15', '5') }],
    ['NO_TESTS_CHANGED', 'test: total', FIX],
    ['NO_DOCS_CHANGED', 'docs: total', FIX],
    ['NOTHING_CLAIMED', 'wip', FIX],
  ]) {
    repo.commit(subject, files);
    t.equal(await reasonOf(t, repo), expected, `${subject}: ${JSON.stringify(Object.keys(files))}`);
    repo.git('reset', '--hard', repo.base);
  }
});

t.test('the answer says what was claimed, what was seen and what would settle it', async (t) => {
  t.match(await audit(t, project(['fix: total', FIX])), { rung: 'diff-witnessed', detail: /code in "src\/cart.js"/ });
  t.match(await audit(t, project(['wip', FIX])), { rung: 'abstain', remedy: /--amend.*base_ref/ });
  t.match(await audit(t, project(['fix: \u001b[2Jtotal', COMMENT])), {
    rung: 'subject-only',
    detail: /"fix: \[2Jtotal" claims a change to code.* only comments \("src\/cart.js"\)/,
    remedy: /reword/,
  });
});

t.test('a subject that may be about text needs docs that were reworded', async (t) => {
  const before = '# Cart\n\n- [ ] Run "cart".\n';
  for (const [expected, subject, text] of [
    ['OK', 'Drop stray quotes', before.replaceAll('"', '')],
    ['DOCS_ONLY', 'Drop stray quotes', `${before}\nQuotes are dropped.\n`],
    ['DOCS_ONLY', 'Drop stray quotes', before.replace('[ ]', '[x]')],
    ['DOCS_ONLY', 'Fix stray quotes', before.replaceAll('"', '')],
  ]) {
    const result = await audit(t, project(['docs: usage', { 'README.md': before }], [subject, { 'README.md': text }]));
    t.match(result, { reason: expected, findings: [{ code: 'DOCS_ONLY', blocking: expected !== 'OK' }] }, text);
  }
});

t.test('the operator can name more bookkeeping', async (t) => {
  const repo = project(['fix: total', { 'tasks.yaml': 'done: true\n' }]);
  t.equal(await reasonOf(t, repo), 'OK');
  t.equal(await reasonOf(t, repo, { config: { bookkeeping: ['tasks.yaml'] } }), 'BOOKKEEPING_ONLY');
});

t.test('modes, links and submodules are work', async (t) => {
  const repo = project(['Add a script', { 'run.sh': 'node .\n' }]);
  chmodSync(join(repo.dir, 'run.sh'), 0o755);
  repo.commit('fix: make it run');
  t.equal(await reasonOf(t, repo), 'OK');
  chmodSync(join(repo.dir, 'README.md'), 0o755);
  repo.commit('fix: total');
  t.equal(await reasonOf(t, repo), 'DOCS_ONLY');
  symlinkSync('src/cart.js', join(repo.dir, 'index.js'));
  repo.commit('feat: entry point');
  t.equal(await reasonOf(t, repo), 'OK');
  repo.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},vendor/lib`);
  repo.git('commit', '--message', 'feat: vendor the library');
  t.equal(await reasonOf(t, repo), 'OK');
});

t.test('a root commit is judged against nothing, and the edge of a shallow clone is refused', async (t) => {
  const repo = new TestRepo();
  const commit = repo.commit('feat: cart', DOCS);
  t.equal(await reasonOf(t, repo, { commit }), 'DOCS_ONLY');
  t.equal(await reasonOf(t, project()), 'OK');

  const dir = tempDir();
  project(['fix: total', COMMENT]).git('clone', '--bare', '--no-local', '--depth=1', '.', dir);
  await t.rejects(audit(t, { dir }), /shallow/);
});

t.test('large files', async (t) => {
  const large = BUGGY.repeat(20_000);
  const repo = project(['feat: large', { 'large.js': large }], ['fix: total', { 'large.js': `// a\n${large}// b\n` }]);
  t.equal(await reasonOf(t, repo), 'COMMENTS_ONLY');
  repo.commit('fix: total', { 'large.js': `${large}total();\n` });
  t.equal(await reasonOf(t, repo), 'OK');

  const huge = Buffer.alloc(17 * 1024 * 1024, '// a\n');
  repo.commit('feat: huge', { 'huge.js': huge });
  await t.rejects(audit(t, repo), /"huge.js" is too large to audit/);
  repo.commit('feat: model', { 'huge.js': null, 'model.bin': huge });
  t.equal(await reasonOf(t, repo), 'OK');
});

t.test('an audit that is called off stops', async (t) => {
  await t.rejects(audit(t, project(), { signal: AbortSignal.abort() }), { name: 'AbortError' });
});

t.test('workBetween', async (t) => {
  const testRepo = project();
  const { repo, signal } = await witnessInputOf(t, testRepo);
  for (const [expected, files] of [
    ['none', {}],
    ['none', { 'prd.json': '{}' }],
    ['unsure', { ...COMMENT, 'prd.json': '{}', 'README.md': '# Cart\n\n', 'src/tax.js': '' }],
    ['some', FIX],
    ['some', DOCS],
    ['some', NEW_TEST],
    ['some', { 'src/__init__.py': '' }],
  ]) {
    const work = await workBetween(repo, testRepo.base, testRepo.commit('wip', files), signal);
    t.equal(work, expected, `${Object.keys(files)}`);
    testRepo.git('reset', '--hard', testRepo.base);
  }
});

t.test('a change that the lexer takes for a comment is put to the grammar', async (t) => {
  const page = (label) => `export const Drop = () => <p>Takes image/* files<b>{${label}}</b></p>; /* all */\n`;
  const testRepo = project();
  testRepo.commit('feat: add the page', { 'src/drop.jsx': page('count') });
  testRepo.commit('fix: show the total', { 'src/drop.jsx': page('total') });
  t.match(await audit(t, testRepo), { outcome: 'witnessed' });
  testRepo.commit('fix: show it right', { 'src/drop.jsx': `// Shown right.\n${page('total')}` });
  t.match(await audit(t, testRepo), { outcome: 'not_yet', detail: /only comments/ });
});
