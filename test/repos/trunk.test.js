import t from 'tap';
import { findGitDir } from '#src/git/discover.js';
import { findTrunk } from '#src/repos/trunk.js';
import { TestRepo, tempDir } from '../support/repo.js';

const trunkOf = async ({ dir }, configured) => findTrunk({ gitDir: await findGitDir(dir) }, configured);

/** A repository whose first branch is `name`, with a side branch checked out. */
function onSideOf(name) {
  const repo = new TestRepo({ a: '1' });
  repo.git('branch', '-m', name);
  repo.git('checkout', '-b', 'side');
  repo.side = repo.commit('Work', { a: '2' });
  return repo;
}

function cloneOf(origin, ...options) {
  const dir = tempDir();
  origin.git('clone', ...options, origin.dir, dir);
  return { dir, git: (...args) => origin.git('-C', dir, ...args) };
}

t.test('the branch that is checked out is not the trunk', async (t) => {
  for (const name of ['main', 'master', 'trunk', 'develop']) {
    const repo = onSideOf(name);
    t.same(await trunkOf(repo), { name, commit: repo.base });
  }
});

t.test('no tag stands in for a configured trunk', async (t) => {
  const repo = onSideOf('stable');
  for (const tag of ['stable', 'gone', 'refs/heads/gone']) repo.git('tag', tag);
  t.same(await trunkOf(repo, 'stable'), { name: 'stable', commit: repo.base });
  t.same(await trunkOf(repo, 'refs/heads/stable'), { name: 'stable', commit: repo.base });
  await t.rejects(trunkOf(repo, 'gone'), { message: /"gone" is not a branch/ });
});

t.test('it does not guess', async (t) => {
  await t.rejects(trunkOf(onSideOf('stable')), { message: /no default branch.*Set trunk/ });
  const repo = onSideOf('master');
  repo.git('branch', 'main');
  await t.rejects(trunkOf(repo), { message: /could be main or master/ });
  await t.rejects(trunkOf(cloneOf(repo, '--single-branch'), 'master'), { message: /not a branch/ });
});

t.test('an only branch is the trunk', async (t) => {
  const repo = new TestRepo({ a: '1' });
  repo.git('branch', '-m', 'stable');
  t.same(await trunkOf(repo), { name: 'stable', commit: repo.base });
});

t.test('a clone and a bare repository name their default branch', async (t) => {
  const origin = onSideOf('stable');
  origin.git('checkout', 'stable');
  t.same(await trunkOf(cloneOf(origin, '--bare')), { name: 'stable', commit: origin.base });
  const clone = cloneOf(origin);
  clone.git('checkout', '-b', 'main', 'origin/side');
  t.same(await trunkOf(clone), { name: 'stable', commit: origin.base });

  const merged = origin.commit('Merge elsewhere', { b: '1' });
  clone.git('fetch');
  t.equal((await trunkOf(clone)).commit, merged, 'what was fetched counts before it is pulled');
  clone.git('branch', '--force', 'stable', origin.side);
  t.equal((await trunkOf(clone)).commit, origin.side, 'commits on the local branch count');
  t.equal((await trunkOf(clone, 'origin/stable')).commit, merged, 'unless the trunk is the remote branch');
});
