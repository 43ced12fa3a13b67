import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Mirror } from '#src/repos/mirror/mirror.js';
import { parseRemote, withoutSecrets } from '#src/repos/mirror/remote.js';
import { SharedWork } from '#src/repos/shared-work.js';
import { freePort, mockServer } from '../support/mock.js';
import { TestRepo, tempDir } from '../support/repo.js';
import { eventually } from '../support/wait.js';
import { filesIn, open } from './support.js';

const SECRET = 's3cr@t/pa ss';
const withLogin = (url) => `${url.replace('://', `://bot:${encodeURIComponent(SECRET)}@`)}/.git`;

/** Serves a repository over HTTP, to those who know the password. */
function serve(t, origin) {
  return mockServer(t, ({ method, url, headers, body }, response) => {
    if (headers.authorization !== `Basic ${btoa(`bot:${SECRET}`)}`) {
      return { status: 401, headers: { 'www-authenticate': 'Basic' } };
    }
    const [PATH_INFO, QUERY_STRING = ''] = url.split('?');
    const request = { PATH_INFO, QUERY_STRING, REQUEST_METHOD: method, CONTENT_TYPE: headers['content-type'] };
    const env = { ...request, PATH: process.env.PATH, GIT_PROJECT_ROOT: origin.dir, GIT_HTTP_EXPORT_ALL: '1' };
    const output = execFileSync('git', ['http-backend'], { env, input: body });
    const split = output.indexOf('\r\n\r\n');
    response.setHeader('content-type', /Content-Type: (\S+)/.exec(output.toString('latin1', 0, split))[1]);
    response.end(output.subarray(split + 4));
  });
}

t.test('a mirror follows pushes, force pushes, deletions and the default branch', async (t) => {
  const origin = new TestRepo({ a: '1' });
  const { repo, now } = await open(t, { url: origin.dir });
  const trunk = async () => (await repo.trunk(performance.now())).commit;
  t.equal(await now('HEAD'), origin.base);
  const pushed = origin.commit('Push', { a: '2' });
  t.equal(await now('main'), pushed);
  t.equal(await now('HEAD~1'), origin.base);

  origin.git('reset', '--hard', origin.base);
  const forced = origin.commit('Force', { a: '3' });
  t.equal(await now('main'), forced);
  t.equal(await now(pushed), pushed, 'a goal pinned on the lost commit still has it');

  origin.git('branch', 'topic');
  origin.git('tag', 'main', origin.base);
  t.equal(await now('topic'), forced);
  t.equal(await now('main'), forced, 'a tag does not hide the branch');
  origin.git('branch', '-m', 'topic', 'topic/one');
  await t.rejects(now('topic'), { message: /has no commit named/ });
  t.equal(await now('topic/one'), forced);

  t.equal(await trunk(), forced);
  origin.git('checkout', '-b', 'next');
  const next = origin.commit('Move on', { a: '4' });
  t.same([await trunk(), await now('HEAD')], [next, next]);
  origin.git('symbolic-ref', 'HEAD', 'refs/heads/never-pushed');
  t.same([await trunk(), await now('HEAD')], [forced, forced], 'with no default branch, main serves');
  await t.rejects(now('--upload-pack=x'), { message: /is not a branch/ });
  await t.rejects(now('1'.repeat(40)), { message: /has no commit named/ });
});

t.test('while the remote is down, only commit ids are answered', async (t) => {
  const origin = new TestRepo({ a: '1' });
  const url = join(tempDir(), 'remote');
  const { repo, now } = await open(t, { url });
  await t.rejects(now('main'), { retryable: true }, 'it opens all the same');
  await t.rejects(repo.known([origin.base]), { status: 503, message: /could not be fetched/ });
  renameSync(origin.dir, url);
  t.equal(await now('main'), origin.base);
  rmSync(url, { recursive: true });
  for (const revision of ['main', 'HEAD', '1'.repeat(40)]) await t.rejects(now(revision), { retryable: true });
  await t.rejects(repo.trunk(performance.now()), { retryable: true });
  t.equal(await now(origin.base), origin.base);
  t.same(await repo.known(['1'.repeat(40), origin.base]), [origin.base]);
});

t.test('nothing of a former url is served', async (t) => {
  const [first, second] = [new TestRepo({ a: '1' }), new TestRepo({ b: '1' })];
  const before = await open(t, { url: first.dir });
  t.equal(await before.now('main'), first.base);
  await before.repo.close();
  const { now } = await open(t, { url: second.dir }, before);
  t.equal(await now('main'), second.base);
  await t.rejects(now(first.base), { message: /has no commit named/ });
});

t.test('a mirror mends what a crash left', async (t) => {
  const origin = new TestRepo({ a: '1' });
  const { repo, now } = await open(t, { url: origin.dir });
  await now('main');
  const inMirror = (path) => join(repo.git.location.gitDir, path);
  const crashes = {
    'a stale lock': () => writeFileSync(inMirror('refs/heads/main.lock'), ''),
    'a half-written ref': () => writeFileSync(inMirror('refs/heads/main'), ''),
    'lost objects': () => rmSync(inMirror('objects/pack'), { recursive: true }),
    'a lost folder': () => rmSync(inMirror(''), { recursive: true }),
  };
  for (const [name, crash] of Object.entries(crashes)) {
    crash();
    const pushed = origin.commit(name, { a: name });
    t.equal(await now('main'), pushed, name);
    t.same(await repo.known([origin.base, pushed]), [origin.base, pushed]);
  }
});

t.test('a remote with SHA-256 ids is mirrored', async (t) => {
  const dir = tempDir();
  execFileSync('git', ['init', '--quiet', '--object-format=sha256', '--initial-branch=main', dir]);
  const origin = Object.assign(Object.create(TestRepo.prototype), { dir });
  const id = origin.commit('Start', { a: '1' });
  const { now } = await open(t, { url: dir });
  t.same([await now(id), await now('HEAD')], [id, id]);
});

t.test('credentials reach the remote, and no file or error', async (t) => {
  const origin = new TestRepo({ a: '1' });
  const server = await serve(t, origin);
  const home = tempDir({ '.gitconfig': '[credential]\nhelper = store\n' });
  t.intercept(process, 'env', { value: { ...process.env, HOME: home } });
  const { now, dataDir } = await open(t, { url: withLogin(server.url) });
  t.equal(await now('main'), origin.base);
  t.same(
    [...filesIn(dataDir), ...filesIn(home)].filter((file) => readFileSync(file, 'latin1').includes('s3cr')),
    [],
  );

  const echo = await mockServer(t, () => ({
    status: 403,
    headers: { 'content-type': 'text/plain' },
    body: `no ${SECRET}`,
  }));
  const redirect = await mockServer(t, ({ url }) => ({ status: 302, headers: { location: server.url + url } }));
  const failures = [
    [withLogin(echo.url), /no \*\*\*.*403/],
    [withLogin(`http://127.0.0.1:${await freePort()}`), /connect/],
    [withLogin(redirect.url), /prompts disabled/],
    [`${server.url}/.git`.replace('127.0.0.1', 'bot:s3cr-wrong@127.0.0.1'), /Authentication failed/],
  ];
  for (const [url, cause] of failures) {
    const error = await (await open(t, { url })).now('main').catch((caught) => caught);
    t.match(error, { retryable: true, message: cause });
    t.notMatch(error.stack, 's3cr');
  }
});

t.test('a fetch that hangs is given up, and is ended on close', async (t) => {
  let hungUp = 0;
  const server = await mockServer(t, (_call, response) => void response.on('close', () => hungUp++));
  const remote = parseRemote(`${server.url}/app.git`, 'url');
  const patient = await Mirror.open(tempDir(), remote);
  await t.rejects(patient.refresh(performance.now(), 50), { retryable: true, message: /still being fetched/ });
  await eventually(() => server.calls.length > 0);
  await patient.close();
  t.ok(await eventually(() => hungUp > 0));

  const hasty = await Mirror.open(tempDir(), remote, undefined, 200);
  await t.rejects(hasty.refresh(0), { retryable: true, message: /no progress for 0.2 seconds/ });
  await t.rejects(hasty.refresh(performance.now()), { message: /0.4 seconds/ }, 'the next try is given longer');
  await hasty.close();
});

t.test('turns share only a fetch that began after they arrived', async (t) => {
  const runs = [];
  const work = new SharedWork(() => new Promise((resolve, reject) => runs.push({ resolve, reject })));
  const early = performance.now();
  const first = work.after(early);
  await eventually(() => runs.length === 1);
  const late = [work.after(performance.now()), work.after(performance.now())];
  const second = work.after(early);
  runs[0].reject(new Error('down'));
  await Promise.all([t.rejects(first), t.rejects(second)]);
  await eventually(() => runs.length === 2);
  runs[1].resolve();
  await Promise.all(late);
  t.equal(runs.length, 2);
});

t.test('a URL is parted from its credentials, or refused without being repeated', async (t) => {
  const login = (username, password) => ({ origin: 'https://host.example', username, password });
  const url = 'https://host.example/a.git';
  t.same(parseRemote(' HTTPS://u:p#a@s%s?:@host.example/a.git\n', 'url'), { url, login: login('u', 'p#a@s%s?:') });
  const token = parseRemote('https://tok3n@host.example/a.git', 'url');
  t.same(token, { url, login: login('tok3n', '') });
  t.equal(withoutSecrets(`tok3n ${btoa('tok3n:')}`, token), '*** ***');
  for (const plain of ['git@host.example:a/b.git', 'ssh://git@host.example:22/a', '/srv/a@b', 'file:///srv/a@b']) {
    t.same(parseRemote(plain, 'url'), { url: plain });
  }
  const bad = [
    'https://u:s3cr/et@h/a',
    'ssh://u:s3cr@h/a',
    'u:s3cr@h/a',
    'ftp://u:s3cr@h/a',
    'https://u:s3cr%0A@h/a',
    'ext::s3cr',
    '-s3cr',
  ];
  for (const one of bad)
    t.throws(() => parseRemote(one, 'repos.app.url'), { message: /^repos\.app\.url (?!.*s3cr)/ }, one);
});
