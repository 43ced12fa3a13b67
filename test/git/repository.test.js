import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import t from 'tap';
import { findGitDir } from '#src/git/discover.js';
import { commitsBetween, mergeBase } from '#src/git/history.js';
import { GitRepository } from '#src/git/repository.js';
import { changesBetween, entryAt, filesOf } from '#src/git/trees.js';
import { TestRepo, tempDir } from '../support/repo.js';

async function open(t, dir) {
  const git = new GitRepository({ gitDir: await findGitDir(dir) });
  t.teardown(() => git.close());
  return git;
}

const headTree = async (git) => (await git.commit(await git.resolve('HEAD'))).tree;

t.test('reads commits, trees and blobs, odd paths included', async (t) => {
  const repo = new TestRepo({ 'a/b c.txt': 'one', 'gone.txt': 'x', 'was-file': 'x' });
  repo.commit('Remove', { 'was-file': null });
  const big = 'x'.repeat(300_000);
  const files = { 'a/b c.txt': big, 'gone.txt': null, 'was-file/日本\n語': '' };
  const head = repo.commit('Change things\n\nWith a body.', files);
  const git = await open(t, repo.dir);
  const commit = await git.commit(await git.resolve('main'));
  t.match(commit, { id: head, subject: 'Change things', parents: [repo.git('rev-parse', 'HEAD~')] });
  const changes = await changesBetween(git, (await git.commit(repo.base)).tree, commit.tree);
  t.same(
    changes.map(({ path, before, after }) => [path, !!before, !!after]),
    [
      ['a/b c.txt', true, true],
      ['gone.txt', true, false],
      ['was-file', true, false],
      ['was-file/日本\n語', false, true],
    ],
  );
  const { id } = await entryAt(git, commit.tree, 'a/b c.txt');
  t.equal(String(await git.blob(id, 300_000)), big);
  t.equal(await git.blob(id, 299_999), undefined);
  t.equal(await entryAt(git, commit.tree, 'a/b c.txt/x'), undefined);
});

t.test('a blob far over its limit is passed over, and the reads behind it are answered', async (t) => {
  const repo = new TestRepo({ huge: 'x'.repeat(3_000_000), small: 'y', empty: '' });
  const git = await open(t, repo.dir);
  const blobs = ['small', 'huge', 'empty', 'huge', 'small'].map((path) =>
    git.blob(repo.git('rev-parse', `HEAD:${path}`), 10),
  );
  t.same(
    (await Promise.all(blobs)).map((blob) => blob?.toString()),
    ['y', undefined, '', undefined, 'y'],
  );
});

t.test('a revision is never an option, a search or a second command', async (t) => {
  const git = await open(t, new TestRepo({ a: 'a' }).dir);
  for (const revision of ['--all', 'HEAD\ninfo HEAD', ':a', ':/Start', 'HEAD@{999}', 'HEAD^{/Start}', 'a..b', '']) {
    await t.rejects(git.resolve(revision), /is not a branch, tag or commit id/, JSON.stringify(revision));
  }
  await t.rejects(git.resolve('nope'), /no commit named "nope"/);
  t.equal(await git.resolve('HEAD^{commit}'), await git.resolve('main'));
});

t.test('sees new commits, and outlives a repack and the death of its process', async (t) => {
  const repo = new TestRepo({ a: 'a' });
  const git = await open(t, repo.dir);
  await git.resolve('HEAD');
  const next = repo.commit('Next', { a: 'b' });
  repo.git('gc', '--quiet', '--prune=now');
  t.equal((await git.commit(await git.resolve('HEAD'))).id, next);
  git.batch.child.kill('SIGKILL');
  t.same(await Promise.all([git.resolve('HEAD'), git.resolve('HEAD~')]), [next, repo.base]);
});

t.test('replacements and grafts do not change history', async (t) => {
  const repo = new TestRepo({ a: 'a' });
  const middle = repo.commit('Middle', { a: 'b' });
  const head = repo.commit('Head', { a: 'c' });
  repo.git('replace', head, repo.base);
  writeFileSync(join(repo.dir, '.git/info/grafts'), `${head} ${repo.base}\n`);
  const git = await open(t, repo.dir);
  t.equal((await git.commit(head)).subject, 'Head');
  t.equal(await git.resolve('HEAD~'), middle);
});

t.test('an object that was rewritten on disk is refused', async (t) => {
  const repo = new TestRepo({ a: 'true' });
  const id = repo.git('rev-parse', 'HEAD:a');
  const file = join(repo.dir, '.git/objects', id.slice(0, 2), id.slice(2));
  rmSync(file);
  writeFileSync(file, deflateSync('blob 4\0lies'));
  await t.rejects((await open(t, repo.dir)).blob(id, 100), /tampered/);
});

t.test("a partial clone's config starts no program", async (t) => {
  const repo = new TestRepo({ a: 'a' });
  const id = repo.git('rev-parse', 'HEAD:a');
  rmSync(join(repo.dir, '.git/objects', id.slice(0, 2), id.slice(2)));
  const marker = join(tempDir(), 'ran');
  const settings = {
    'remote.origin.url': repo.dir,
    'remote.origin.promisor': 'true',
    'remote.origin.uploadpack': `touch ${marker}; false`,
    'protocol.file.allow': 'always',
  };
  for (const setting of Object.entries(settings)) repo.git('config', ...setting);
  const git = await open(t, repo.dir);
  await t.rejects(git.blob(id, 100), /could not read|lacks/);
  t.notOk(existsSync(marker));
  t.equal(await git.resolve('HEAD'), repo.base, 'and the next read works');
});

t.test('a commit whose trees are lost or rewritten still resolves, and its trees are refused', async (t) => {
  const repo = new TestRepo({ a: 'a' });
  const head = repo.commit('Next', { a: 'b' });
  const [lost, rewritten] = ['HEAD^{tree}', 'HEAD^^{tree}'].map((name) => repo.git('rev-parse', name));
  const fileOf = (id) => join(repo.dir, '.git/objects', id.slice(0, 2), id.slice(2));
  for (const id of [lost, rewritten]) rmSync(fileOf(id));
  writeFileSync(fileOf(rewritten), deflateSync('tree 0\0'));
  // git then dies for want of the object, where it would otherwise call it missing.
  repo.git('config', 'remote.origin.promisor', 'true');
  const git = await open(t, repo.dir);
  t.equal(await git.resolve('HEAD'), head);
  await t.rejects(git.tree(lost), /could not read|lacks/);
  await t.rejects(git.tree(rewritten), /tampered/);
});

t.test('a tree that would lead out of a checkout, or that explodes, is refused', async (t) => {
  const repo = new TestRepo({ a: 'a' });
  const git = await open(t, repo.dir);
  const write = (entries) => {
    const input = Buffer.concat(
      entries.flatMap(([name, id]) => [Buffer.from(`40000 ${name}\0`), Buffer.from(id, 'hex')]),
    );
    const args = ['hash-object', '-t', 'tree', '--literally', '-w', '--stdin'];
    return execFileSync('git', args, { cwd: repo.dir, input, encoding: 'utf8' }).trim();
  };
  let tree = await headTree(git);
  for (const name of ['..', '.GIT', 'a/b']) await t.rejects(filesOf(git, write([[name, tree]])), /forbidden name/);
  for (let depth = 0; depth < 4; depth++) tree = write(Array.from({ length: 500 }, (_, n) => [`d${n}`, tree]));
  await t.rejects(filesOf(git, tree), /limit of 200000 paths/);
});

t.test('a range is whole or refused', async (t) => {
  const repo = new TestRepo({ a: 'a' });
  repo.git('checkout', '--quiet', '-b', 'side');
  const side = repo.commit('Side', { b: 'b' });
  repo.git('checkout', '--quiet', 'main');
  const main = repo.commit('Main', { c: 'c' });
  repo.git('merge', '--quiet', '--no-edit', 'side');
  const merge = repo.git('rev-parse', 'HEAD');
  const git = await open(t, repo.dir);
  const ids = async (base, head) => (await commitsBetween(git, base, head)).map(({ id }) => id);
  t.same(await ids(repo.base, main), [main]);
  t.same((await ids(repo.base, merge)).sort(), [side, main, merge].sort());
  t.same(await ids(merge, merge), []);
  t.equal(await mergeBase(git, side, main), repo.base);

  const commit = (n) =>
    `commit refs/heads/long\ncommitter T <t@example.com> ${n} +0000\ndata 1\nx\n${n ? '' : `from ${merge}\n`}`;
  const input = Array.from({ length: 501 }, (_, n) => commit(n)).join('');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: repo.dir, input });
  t.equal((await ids(merge, await git.resolve('long~'))).length, 500);
  await t.rejects(ids(merge, await git.resolve('long')), /more than 500 commits/);

  writeFileSync(join(repo.dir, '.git/shallow'), `${side}\n`);
  await t.rejects(ids(repo.base, merge), /shallow/);
  t.equal(readFileSync(join(repo.dir, '.git/shallow'), 'utf8'), `${side}\n`);
});

t.test('worktrees, bare and SHA-256 repositories open; a plain folder does not', async (t) => {
  const repo = new TestRepo({ a: 'a' });
  const [worktree, bare, modern] = [join(tempDir(), 'w'), tempDir(), tempDir()];
  repo.git('worktree', 'add', '--quiet', '--detach', worktree);
  const head = repo.commit('Next', { a: 'b' });
  repo.git('clone', '--quiet', '--bare', '.', bare);
  t.equal(await (await open(t, worktree)).resolve('HEAD'), repo.base);
  t.equal(await (await open(t, bare)).resolve('HEAD'), head);
  repo.git('init', '--quiet', '--object-format=sha256', modern);
  new TestRepo({ 'x/y': 'z' }, modern);
  const git = await open(t, modern);
  t.match(await filesOf(git, await headTree(git)), [{ path: 'x/y', kind: 'file', id: /^[0-9a-f]{64}$/ }]);
  await t.rejects(findGitDir(tempDir()), /is not a git repository/);
});
