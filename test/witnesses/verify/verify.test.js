import t from 'tap';
import { verify } from '#src/witnesses/verify/index.js';
import { TestRepo, tempDir } from '../../support/repo.js';
import { witnessInputOf } from '../../support/witness-input.js';

const app = (middle = '', top = 'const top = 1;') =>
  `${top}\n\nsetUp();\nconfigure();\n${middle}\nlisten();\nreport();\n`;
const LOGIN = 'route("/login", checkPassword);';
const login = { 'app.js': app(LOGIN) };
const STAMP = 'AUTH: AUTH5 add login';

const start = () => new TestRepo({ 'app.js': app() });
const look = async (t, repo, input, names = {}) =>
  verify.look(
    { kind: 'verify', ref: 'HEAD', plan: 'AUTH', phase: 'AUTH5', ...names },
    await witnessInputOf(t, repo, input),
  );
const revert = (repo, ...args) => repo.git('revert', '--no-edit', ...args);

function onBranch(repo, work = () => repo.commit(STAMP, login)) {
  repo.git('checkout', '--quiet', '-b', 'side');
  work();
  repo.git('checkout', '--quiet', 'main');
}

/** The stamp changes a line that only its own branch ever had. */
function onLongBranch(repo) {
  onBranch(repo, () => {
    repo.commit('Sketch the route', { 'app.js': app('route("/login");') });
    repo.commit(STAMP, login);
  });
}

const SHIPPED = {
  'a stamp': (repo) => repo.commit(STAMP, login),
  'a trailer': (repo) => repo.commit('Add login\n\nShips: auth/auth5', login),
  'a stamp on a deletion': (repo) => repo.commit(STAMP, { 'app.js': null }),
  'a finished stamp after a draft': (repo) => [repo.commit('AUTH5: wip', { 'a.js': 'a' }), repo.commit(STAMP, login)],
  'an empty stamp after a real one': (repo) => [repo.commit(STAMP, login), repo.commit('AUTH5: done')],
  'a merged branch': (repo) => [onBranch(repo), repo.git('merge', '--no-ff', '--no-edit', 'side')],
  'a stamp on a merge': (repo) => {
    onBranch(repo, () => repo.commit('Add login', login));
    repo.git('merge', '--no-ff', '-m', STAMP, 'side');
  },
  'a squash merge that keeps a trailer': (repo) => {
    onBranch(repo, () => [repo.commit('Add login\n\nShips: AUTH/AUTH5', login), repo.commit('wip', { 'a.js': 'a' })]);
    repo.git('merge', '--squash', 'side');
    repo.git('commit', '--no-edit');
  },
  'a revert of the revert': (repo) => [repo.commit(STAMP, login), revert(repo, 'HEAD'), revert(repo, 'HEAD')],
  'a revert of the revert, and later work': (repo) => {
    SHIPPED['a revert of the revert'](repo);
    repo.commit('Rework login', { 'app.js': app('route("/signin");') });
  },
  'a revert that was taken back by hand': (repo) => [
    repo.commit(STAMP, login),
    revert(repo, 'HEAD'),
    repo.commit('Revert the revert of AUTH5', login),
  ],
  'a new stamp after a revert': (repo) => [repo.commit(STAMP, login), revert(repo, 'HEAD'), repo.commit(STAMP, login)],
  'a new stamp after a revert that names no id': (repo) => {
    repo.commit(STAMP, login);
    repo.commit(`Revert "${STAMP}"`, { 'app.js': app() });
    repo.commit(STAMP, { 'login.js': LOGIN });
  },
  'a revert of another commit with the same subject': (repo) => [
    repo.commit(STAMP, login),
    repo.commit(STAMP, { 'a.js': 'a' }),
    revert(repo, 'HEAD'),
  ],
  'a revert of another phase': (repo) => [
    repo.commit(STAMP, login),
    repo.commit('AUTH50: x', { 'a.js': 'a' }),
    revert(repo, 'HEAD'),
  ],
  'a revert that is only on a side branch': (repo) => [
    repo.commit(STAMP, login),
    onBranch(repo, () => revert(repo, 'HEAD')),
  ],
  'work that was later rewritten': (repo) => [
    repo.commit(STAMP, login),
    repo.commit('Rework', { 'app.js': app('signIn();') }),
  ],
  'work that a side branch merged and dropped': (repo) => {
    onBranch(repo, () => repo.commit('Other work', { 'a.js': 'a' }));
    repo.commit(STAMP, login);
    repo.git('checkout', '--quiet', 'side');
    repo.git('merge', '-s', 'ours', '--no-edit', 'main');
    repo.git('checkout', '--quiet', 'main');
    repo.commit('Rework', { 'app.js': app('signIn();') });
    repo.git('merge', '-X', 'ours', '--no-edit', 'side');
  },
  'work that was later moved and edited': (repo) => {
    repo.commit(STAMP, login);
    repo.commit('Split the app', { 'app.js': app(), 'routes/login.js': `// Login.\n${LOGIN}\n` });
  },
  'a file that was later renamed': (repo) => [
    repo.commit(STAMP, { 'a.bin': '\0' }),
    repo.commit('Move', { 'a.bin': null, b: '\0' }),
  ],
  'a repository whose config would garble messages': (repo) => {
    repo.commit(STAMP, login);
    repo.git('config', 'i18n.logOutputEncoding', 'UTF-16');
    repo.git('config', 'grep.patternType', 'fixed');
  },
};

const NOT_SHIPPED = {
  NO_STAMP: {
    'another phase': (repo) => repo.commit('AUTH: AUTH50 add login', login),
    'a stamp put in by git replace': (repo) => {
      onBranch(repo);
      repo.git('replace', repo.commit('Tidy', { 'a.js': 'a' }), 'side');
    },
    'a tag with the name of the trunk': (repo) => [onBranch(repo), repo.git('tag', 'main', 'side')],
  },
  STAMP_EMPTY: {
    'an empty commit': (repo) => repo.commit(STAMP),
    'a merge that takes nothing': (repo) => {
      onBranch(repo, () => repo.commit('Add login', login));
      repo.git('merge', '-s', 'ours', '-m', STAMP, 'side');
    },
  },
  STAMP_BOOKKEEPING_ONLY: { 'a ticked box': (repo) => repo.commit(STAMP, { 'TODO.md': '- [x] AUTH5' }) },
  STAMP_UNFINISHED: { 'a draft': (repo) => repo.commit(`${STAMP} (draft)`, login) },
  STAMP_NOT_ON_TRUNK: {
    'the branch that is checked out': (repo) => [onBranch(repo), repo.git('checkout', '--quiet', 'side')],
  },
  STAMP_REVERTED: {
    'git revert': (repo) => [repo.commit(STAMP, login), revert(repo, 'HEAD')],
    'a shortened id': (repo) =>
      repo.commit(`Back out\n\nThis reverts commit ${repo.commit(STAMP, login).slice(0, 7)}.`, {
        'app.js': app('off();'),
      }),
    'a squashed revert': (repo) => [
      repo.commit(`${STAMP} (#1)`, login),
      repo.commit(`Revert "${STAMP}" (#2)`, { 'app.js': app('off();') }),
    ],
    'a revert in free words': (repo) => [
      repo.commit(STAMP, login),
      repo.commit('revert: AUTH5 broke it', { 'app.js': app('off();') }),
    ],
    'three reverts': (repo) => [
      repo.commit(STAMP, login),
      revert(repo, 'HEAD'),
      revert(repo, 'HEAD'),
      revert(repo, 'HEAD'),
    ],
    'a revert of the revert in words only': (repo) => {
      repo.commit(STAMP, login);
      revert(repo, 'HEAD');
      repo.commit(`Reapply\n\nThis reverts commit ${repo.git('rev-parse', 'HEAD')}.`, { 'junk.js': 'junk' });
    },
    'a reverted merge': (repo) => [
      onLongBranch(repo),
      repo.git('merge', '--no-ff', '--no-edit', 'side'),
      revert(repo, '-m1', 'HEAD'),
    ],
  },
  STAMP_UNDONE: {
    'undone without a word': (repo) => [repo.commit(STAMP, login), repo.commit('Tidy', { 'app.js': app() })],
    'undone among other edits': (repo) => [
      repo.commit(STAMP, login),
      repo.commit('Tidy', { 'app.js': app('', 'const top = 2;'), 'b.js': 'b' }),
    ],
    'a merge that drops the branch': (repo) => [
      onLongBranch(repo),
      repo.git('merge', '-s', 'ours', '--no-edit', 'side'),
    ],
  },
  STAMP_UNDOES: {
    'two stamps that cancel out': (repo) => [
      repo.commit(STAMP, login),
      repo.commit('AUTH5: back out', { 'app.js': app() }),
    ],
    'a stamp on the revert': (repo) =>
      repo.commit(`AUTH5: off\n\nThis reverts commit ${repo.commit(STAMP, login)}.`, { 'app.js': app('off();') }),
  },
};

for (const [name, build] of Object.entries(SHIPPED)) {
  t.test(`shipped: ${name}`, async (t) => {
    const repo = start();
    build(repo);
    t.match(await look(t, repo), { outcome: 'witnessed', reason: 'SHIPPED', rung: 'trunk-stamp', detail: 'on main' });
  });
}

for (const [code, cases] of Object.entries(NOT_SHIPPED)) {
  for (const [name, build] of Object.entries(cases)) {
    t.test(`${code}: ${name}`, async (t) => {
      const repo = start();
      build(repo);
      t.match(await look(t, repo), {
        outcome: 'not_yet',
        findings: [{ code, blocking: true }],
        remedy: '"AUTH: AUTH5"',
      });
    });
  }
}

t.test('a stamp on the first commit counts, and one before the base is pointed out', async (t) => {
  const repo = new TestRepo();
  const base = repo.commit(STAMP, login);
  t.strictSame((await look(t, repo)).findings, []);
  t.match(await look(t, repo, { base }), {
    outcome: 'witnessed',
    findings: [{ code: 'SHIPPED_BEFORE_BASE', blocking: false }],
  });
});

t.test('a commit that only names the phase is pointed out', async (t) => {
  const repo = start();
  const id = repo.commit('feat: add login for AUTH5', login);
  t.match((await look(t, repo)).findings, [{ code: 'NO_STAMP' }, { code: 'STAMP_MALFORMED', subject: id }]);
});

t.test('names outside ASCII match in any case', async (t) => {
  const repo = start();
  repo.commit('ÉTÉ: ÉTAPE-Ü add login', login);
  t.match(await look(t, repo, {}, { plan: 'été', phase: 'étape-ü' }), { outcome: 'witnessed' });
  t.match(await look(t, repo, {}, { phase: 'x'.repeat(201) }), { outcome: 'refused', detail: '200 characters' });
});

t.test('the answer follows the trunk as it grows and is rewritten', async (t) => {
  const repo = start();
  const outcome = async () => (await look(t, repo)).outcome;
  t.equal(await outcome(), 'not_yet');
  const stamp = repo.commit(STAMP, login);
  t.equal(await outcome(), 'witnessed');
  revert(repo, 'HEAD');
  t.equal(await outcome(), 'not_yet');
  repo.git('reset', '--hard', stamp);
  t.equal(await outcome(), 'witnessed');
  repo.git('commit', '--amend', '-m', 'Add login');
  t.equal(await outcome(), 'not_yet');
});

t.test('a shallow clone cannot say that a phase is not shipped', async (t) => {
  const origin = start();
  origin.commit(STAMP, login);
  origin.commit('Tidy', { 'a.js': 'a' });
  const dir = tempDir();
  origin.git('clone', '--quiet', '--depth=1', `file://${origin.dir}`, dir);
  const clone = new TestRepo(undefined, dir);
  t.match(await look(t, clone), { outcome: 'refused', detail: '--unshallow' });
  clone.git('fetch', '--unshallow');
  t.match(await look(t, clone), { outcome: 'witnessed' });
});

t.test('a caller that hangs up ends the search', async (t) => {
  await t.rejects(look(t, start(), { signal: AbortSignal.abort() }), { name: 'AbortError' });
});
