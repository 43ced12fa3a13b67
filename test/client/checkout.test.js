import { existsSync, mkdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Checkout } from '#src/client/checkout.js';
import { describeUncommitted } from '#src/client/judge-checkout.js';
import { putFiles, TestRepo, tempDir } from '../support/repo.js';

t.test('a snapshot holds the working tree, and leaves the index, the refs and the files as they were', async (t) => {
  const repo = new TestRepo({ 'a.txt': 'one', 'gone.txt': 'x', '.gitignore': '*.log', 'sub/keep.txt': 'k' });
  putFiles(repo.dir, { 'a.txt': 'staged' });
  repo.git('add', 'a.txt');
  putFiles(repo.dir, { 'a.txt': 'edited', 'gone.txt': null, 'né w.txt': 'new', 'debug.log': 'ignored' });
  const state = () => [readFileSync(join(repo.dir, '.git/index')), repo.git('for-each-ref'), repo.git('reflog')];
  const before = state();

  const checkout = await Checkout.open(join(repo.dir, 'sub'));
  const commit = await checkout.snapshot('fix: things');
  await checkout.bundle(commit, [repo.base]);
  t.equal(await describeUncommitted(checkout), 'uncommitted changes to 3 paths ("a.txt", "gone.txt", "né w.txt")');
  t.same(state(), before);
  t.same(await checkout.filesAt(commit), ['.gitignore', 'a.txt', 'né w.txt', 'sub/keep.txt']);
  t.equal(repo.git('show', `${commit}:a.txt`), 'edited');
  t.equal(repo.git('show', '--no-patch', '--format=%P %s', commit), `${repo.base} fix: things`);
  t.equal(await checkout.snapshot('fix: things'), commit, 'the same files give the same commit');
});

t.test('a clean tree is its own snapshot, and bookkeeping is not worth a mention', async (t) => {
  const repo = new TestRepo({ 'a.txt': 'one' });
  const checkout = await Checkout.open(repo.dir);
  t.equal(await checkout.snapshot('fix: nothing'), repo.base);
  putFiles(repo.dir, { 'progress.txt': 'x', '.ralph/log': 'x' });
  t.equal(await describeUncommitted(checkout), undefined);
});

t.test('an edit of the same size, in the second in which the index was written, is seen', async (t) => {
  const repo = new TestRepo({ 'a.txt': 'one' });
  repo.git('config', 'core.trustctime', 'false');
  const backdate = (path) => utimesSync(join(repo.dir, path), 1e9, 1e9);
  backdate('a.txt');
  repo.git('update-index', '--refresh');
  putFiles(repo.dir, { 'a.txt': 'two' });
  backdate('a.txt');
  backdate('.git/index');
  const commit = await (await Checkout.open(repo.dir)).snapshot('fix: a');
  t.equal(repo.git('show', `${commit}:a.txt`), 'two');
});

t.test("a snapshot runs no submodule's filter, and still has each submodule's commit", async (t) => {
  const marker = join(tempDir(), 'ran');
  const repo = new TestRepo({ 'a.txt': 'one' });
  const [dirty, moved] = ['dirty', 'moved', 'gone'].map((name) => {
    mkdirSync(join(repo.dir, name));
    return new TestRepo({ '.gitattributes': '* filter=x\n', file: 'a' }, join(repo.dir, name));
  });
  repo.commit('Add the submodules');
  const later = moved.commit('Go on', { file: 'b' });
  dirty.git('config', 'filter.x.clean', `touch ${marker}; cat`);
  utimesSync(join(dirty.dir, 'file'), 1e9, 1e9);
  putFiles(repo.dir, { gone: null });

  const commit = await (await Checkout.open(repo.dir)).snapshot('fix: things');
  t.notOk(existsSync(marker));
  t.equal(repo.git('diff-tree', '--name-status', 'HEAD', commit), 'D\tgone\nM\tmoved');
  t.equal(repo.git('rev-parse', `${commit}:moved`), later);
});

t.test('a folder that is no checkout, or has no commit, says so', async (t) => {
  await t.rejects(Checkout.open(tempDir()), /is not in a git checkout/);
  await t.rejects((await Checkout.open(new TestRepo().dir)).head(), /has no commit yet/);
});
