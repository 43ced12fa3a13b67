import { execSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { discoverRepo, findGitDir } from '#src/git/discover.js';
import { gitEnv, TestRepo, tempDir } from '../support/repo.js';
import { startService } from '../support/service.js';
import { open } from './support.js';

function history() {
  const repo = new TestRepo({ 'a.js': 'one();\n' });
  const commits = [
    repo.base,
    ...['two', 'three'].map((name) => repo.commit(`fix: call ${name}`, { 'a.js': `${name}();\n` })),
  ];
  repo.git('config', 'uploadpack.allowFilter', 'true');
  return { repo, commits };
}

function cloneOf(repo, option) {
  const dir = join(tempDir(), 'clone');
  repo.git('clone', option, `file://${repo.dir}`, dir);
  return dir;
}

const shellIn = (cwd, command) => execSync(command, { cwd, env: { ...process.env, ...gitEnv }, stdio: 'pipe' });

t.test("a worktree that is made again is followed, and no other's HEAD is taken for its own", async (t) => {
  const { repo, commits } = history();
  const [own, other] = [join(repo.dir, 'trees/work'), join(tempDir(), 'work')];
  repo.git('worktree', 'add', '--detach', own, commits[0]);
  const { now, repo: served } = await open(t, { path: own });
  t.equal(await now('HEAD'), commits[0]);

  repo.git('worktree', 'remove', own);
  repo.git('worktree', 'add', '--detach', other, commits[2]);
  await t.rejects(now('HEAD'), /is gone/);
  mkdirSync(own);
  await t.rejects(now('HEAD'), /is gone/, 'nor that of the checkout around it');
  repo.git('worktree', 'add', '--detach', own, commits[1]);
  t.same([await served.git.answers(), await now('HEAD')], [true, commits[1]]);
});

for (const key of ['path', 'url']) {
  t.test(`a shallow clone that is deepened is seen to be, by its ${key}`, async (t) => {
    const { repo, commits } = history();
    const clone = cloneOf(repo, '--depth=1');
    const { now } = await open(t, { [key]: clone });
    await t.rejects(now('HEAD~2'), /no commit named/);
    shellIn(clone, 'git fetch --unshallow');
    t.equal(await now('HEAD~2'), commits[0]);
  });
}

for (const filter of ['blob:none', 'tree:0']) {
  t.test(`the advice for a partial clone (${filter}) works`, async (t) => {
    const clone = cloneOf(history().repo, `--filter=${filter}`);
    const api = await startService(t, { repos: { app: { path: clone } } });
    const claim = async () => (await api.post('/adjudicate', { claimed_done: true })).body;
    const { verdict, summary } = await claim();
    t.equal(verdict, 'REFUSED');
    shellIn(clone, /partial clone, fetch the rest: (.*--refetch)/.exec(summary)[1]);
    t.match(await claim(), { verdict: 'WITNESSED' });
  });
}

t.test('a repository is found where git finds it', async (t) => {
  const { repo } = history();
  const [linked, bare, apart] = [
    join(tempDir(), 'linked'),
    cloneOf(repo, '--bare'),
    cloneOf(repo, `--separate-git-dir=${tempDir()}/g`),
  ];
  repo.git('worktree', 'add', '--detach', linked);
  mkdirSync(join(linked, 'deep/.git'), { recursive: true });
  for (const folder of [repo.dir, join(repo.dir, '.git/refs'), linked, join(linked, 'deep'), bare, apart]) {
    const asked = repo.git('-C', folder, 'rev-parse', '--path-format=absolute', '--git-dir', '--git-common-dir');
    const { gitDir, commonDir } = discoverRepo(folder);
    t.same([gitDir, commonDir], asked.split('\n'));
  }
});

t.test(
  "another user's repository is read",
  { skip: process.getuid() !== 0 && 'only root can give files away' },
  async (t) => {
    const { repo, commits } = history();
    mkdirSync(join(repo.dir, 'src'));
    shellIn(repo.dir, 'chown -R 12345 .');
    t.same([discoverRepo(join(repo.dir, 'src')).top, await findGitDir(repo.dir)], [repo.dir, join(repo.dir, '.git')]);
    t.equal(await (await open(t, { path: repo.dir })).now('HEAD'), commits[2]);
  },
);
