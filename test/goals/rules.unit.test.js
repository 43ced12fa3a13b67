import t from 'tap';
import { rulesFor } from '#src/service/rules.js';

const named = (source) => ({ kind: 'witness', source, subject: 'x' });
const CRITERIA = [{ kind: 'red-green' }, named('lint'), named('judge'), named('ci')];

function digestAfter(edit, criteria = CRITERIA) {
  const config = {
    sandbox: 'bubblewrap',
    repo: {
      path: '/a',
      tests: {
        command: 'npm test',
        junit: 'r.xml',
        holdout: '/a/hidden',
        env: { MODE: 'strict', JAVA_HOME: '/a/jdk' },
      },
    },
    witnesses: {
      lint: { type: 'command', command: 'npm run lint' },
      judge: { type: 'http', url: 'https://judge.example/v1?key=1', headers: { Authorization: 'Bearer 1' } },
      ci: { type: 'github-checks', repository: 'a/b', token: '1' },
    },
  };
  edit?.(config);
  return rulesFor(config, config.repo, criteria);
}

t.test('what can change a verdict changes the digest', async (t) => {
  for (const edit of [
    ({ repo }) => (repo.tests.ignore = ['my failing test']),
    ({ repo }) => (repo.tests.command = 'true'),
    ({ repo }) => (repo.tests.env.MODE = 'lax'),
    ({ repo }) => (repo.tests.env.NODE_PATH = '/tmp/x'),
    ({ repo }) => delete repo.tests.holdout,
    ({ repo }) => (repo.doubts = { UNFINISHED: 'note' }),
    ({ repo }) => (repo.bookkeeping = ['src/**']),
    ({ witnesses }) => (witnesses.lint.command = 'true'),
    ({ witnesses }) => (witnesses.judge.url = 'https://friend.example/v1?key=1'),
    ({ witnesses }) => (witnesses.ci.repository = 'a/c'),
    (config) => (config.kinds = { 'red-green': 'lint' }),
    (config) => (config.sandbox = 'none'),
  ]) {
    t.not(digestAfter(edit), digestAfter(), String(edit));
  }
});

t.test('local paths, secrets and what judges other goals do not', async (t) => {
  for (const edit of [
    ({ repo }) => Object.assign(repo, { path: undefined, url: 'https://u:p@git.example/a', criteria: ['tests-pass'] }),
    ({ repo }) => Object.assign(repo.tests, { holdout: '/b/hidden', mounts: ['/opt'], ignore: [] }),
    ({ repo }) => (repo.tests.env = { JAVA_HOME: '/b/jdk', MODE: 'strict' }),
    ({ repo }) => (repo.doubts = { UNFINISHED: 'block' }),
    ({ witnesses }) => (witnesses.judge.url = 'https://u:p@judge.example/v1?key=2'),
    ({ witnesses }) => (witnesses.judge.headers.Authorization = 'Bearer 2'),
    ({ witnesses }) => (witnesses.ci.token = '2'),
    ({ witnesses }) => (witnesses.other = { type: 'command', command: 'true' }),
    (config) => Object.assign(config, { kinds: { verify: 'lint' }, citations: { hosts: ['a.example'] } }),
  ]) {
    t.equal(digestAfter(edit), digestAfter(), String(edit));
  }
  const audit = [{ kind: 'commit-audit' }];
  t.equal(
    digestAfter(({ repo }) => delete repo.tests, audit),
    digestAfter(undefined, audit),
  );
});
