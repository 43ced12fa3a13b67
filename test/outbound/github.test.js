import { Type } from '@sinclair/typebox';
import t from 'tap';
import { GithubClient } from '#src/outbound/github.js';
import { mockServer } from '../support/mock.js';

const { signal } = new AbortController();

async function clientOf(t, answer) {
  const server = await mockServer(t, answer);
  const github = new GithubClient({ repository: 'acme/app', token: 'token-12345\n', api_url: `${server.url}/api/v3` });
  return { ...server, github, list: () => github.pages('things', {}, Type.Array(Type.Number()), signal) };
}

t.test('asks as GitHub documents', async (t) => {
  const { list, calls } = await clientOf(t, () => ({ body: [1] }));
  await list();
  t.has(calls[0], {
    url: '/api/v3/things?per_page=100',
    headers: { authorization: 'Bearer token-12345', accept: 'application/vnd.github+json', 'user-agent': 'loopgate' },
  });
});

t.test('rate limits', async (t) => {
  let now = Date.UTC(2030, 0, 1);
  t.capture(Date, 'now', () => now);
  const spent = () => ({ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': now / 1000 + 300 });
  const cases = [
    ['retry-after comes first', () => ({ status: 403, headers: { 'retry-after': '7', ...spent() } }), 7],
    ['the reset, when none remain', () => ({ status: 403, headers: spent() }), 300],
    ['a secondary limit', () => ({ status: 403, body: { message: 'You have exceeded a secondary rate limit' } }), 60],
    ['a bare 429', () => ({ status: 429, headers: { ...spent(), 'x-ratelimit-remaining': '9' } }), 60],
    ['a date', () => ({ status: 429, headers: { 'retry-after': new Date(now + 9000).toUTCString() } }), 9],
    ['a wait without end', () => ({ status: 429, headers: { 'retry-after': '999999999' } }), 3600],
    ['a success that spends the last call', () => ({ headers: spent(), body: [] }), 300],
  ];
  for (const [name, limited, seconds] of cases) {
    await t.test(name, async (t) => {
      const { list, calls } = await clientOf(t, () => (calls.length === 1 ? limited() : { body: [1] }));
      await list().catch((error) => t.has(error, { retryable: true, retryAfterMs: seconds * 1000 }));
      now += seconds * 1000 - 1;
      await t.rejects(list(), { message: /rate limit/, retryable: true });
      t.equal(calls.length, 1, 'no call is made while it lasts');
      now += 1;
      t.same(await list(), [[1]]);
    });
  }
});

t.test('a 403 that is no rate limit is final, and starts no pause', async (t) => {
  const { list, calls } = await clientOf(t, () => ({ status: 403, body: { message: 'Not for token-12345.' } }));
  await t.rejects(list(), { message: 'GitHub answered HTTP 403: Not for [secret].', status: 403 });
  await t.rejects(list(), { status: 403 });
  t.equal(calls.length, 2);
});

t.test('follows a repository that moved, with the same method and body', async (t) => {
  const { github, calls } = await clientOf(t, ({ url }) =>
    url === '/moved' ? { body: {} } : { status: 307, headers: { location: '/moved' } },
  );
  await github.post('things', { a: 1 }, Type.Object({}), signal);
  t.has(calls[1], { method: 'POST', url: '/moved', body: '{"a":1}' });
});

t.test('the token follows no link or redirect to another host', async (t) => {
  const other = await mockServer(t, () => ({ body: [] }));
  const replies = [
    { body: [], headers: { link: `<${other.url}/2>; rel="next"` } },
    { status: 301, headers: { location: other.url } },
  ];
  for (const reply of replies) await t.rejects((await clientOf(t, () => reply)).list(), /other than api_url/);
  t.same(other.calls, []);
});

t.test('endless pages and redirects are cut off', async (t) => {
  const pages = await clientOf(t, () => ({ body: [], headers: { link: '</again>; rel="next"' } }));
  await t.rejects(pages.list(), /limit of 100 pages/);
  const redirects = await clientOf(t, () => ({ status: 302, headers: { location: '/again' } }));
  await t.rejects(redirects.list(), /redirected more than 5 times/);
});
