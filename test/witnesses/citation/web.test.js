import { Value } from '@sinclair/typebox/value';
import t from 'tap';
import { CitationsConfig, createCitationBackend } from '#src/witnesses/citation/index.js';
import { mockServer } from '../../support/mock.js';

const unlisted = await mockServer(t, () => ({ body: 'private' }));
const html = (body) => ({ headers: { 'content-type': 'text/html; charset=utf-8' }, body });
const to = (location) => ({ status: 302, headers: { location } });
const PAGES = {
  '/page': html('<h1>Carts</h1><p>Tax &amp; <b>tip</b>s are\n added.</p><script>unseen()</script><!-- remark -->'),
  '/nested': html(`${'<b>'.repeat(500_000)}deep`),
  '/paper.pdf': { headers: { 'content-type': 'application/pdf' }, body: '%PDF' },
  '/moved': to('/page'),
  '/moved-to-nothing': to('/nothing'),
  '/away': to(`${unlisted.url}/private`),
  '/loop': to('/loop'),
  '/removed': { status: 410 },
  '/locked': { status: 403 },
  '/busy': { status: 429 },
};
const site = await mockServer(t, ({ url }) => PAGES[url] ?? { status: 404 });

const cite = (subject, hosts = [`127.0.0.1:${site.port}`]) =>
  createCitationBackend({ hosts }).look({ subject }, { signal: new AbortController().signal });

t.test('a page that is there, and one that is not', async (t) => {
  const cases = {
    '/page#tax': 'witnessed',
    '/moved': 'witnessed',
    '/paper.pdf': 'witnessed',
    '/page "Carts Tax & tips are added."': 'witnessed',
    '/nested "deep"': 'witnessed',
    '/page "tips are free"': 'not_yet',
    '/page "unseen"': 'not_yet',
    '/page "remark"': 'not_yet',
    '/page#tax and some words': 'not_yet',
    '/nothing': 'not_yet',
    '/removed': 'not_yet',
    '/moved-to-nothing': 'not_yet',
  };
  for (const [path, outcome] of Object.entries(cases)) {
    t.has(await cite(site.url + path), { outcome, rung: 'url-fetched' }, path);
  }
});

t.test('a page that cannot be looked at', async (t) => {
  await t.rejects(cite(`${site.url}/locked`), /HTTP 403/);
  await t.rejects(cite(`${site.url}/busy`), { retryable: true });
  await t.rejects(cite(`${site.url}/loop`), /more than 5 times/);
  await t.rejects(cite(`${site.url}/paper.pdf "PDF"`), /only in text/);
});

t.test('only listed hosts are called, redirects included', async (t) => {
  await t.rejects(cite(`${site.url}/away`), /redirects, and its new address .* not in citations.hosts/);
  for (const hosts of [[], [`127.0.0.1:${site.port}`], ['localhost'], ['*.localhost'], ['127.0.0.1:80']]) {
    await t.rejects(cite(unlisted.url, hosts), /not in citations.hosts/, hosts.join());
  }
  await t.rejects(cite(`http://localhost:${unlisted.port}`, ['*.localhost', 'host']), /not in citations.hosts/);
  await t.rejects(cite(unlisted.url.replace('//', '//me:hush@'), ['127.0.0.1']), /^(?!.*hush).*password/);
  await t.rejects(cite(unlisted.url.replace('http', 'ftp'), ['127.0.0.1']), /not an http or https URL/);
  t.same(unlisted.calls, []);
});

t.test('a host is listed in any letter case, and for any port where it names none', async (t) => {
  t.equal((await cite(`<HTTP://localhost:${site.port}/page>`, ['LocalHost'])).outcome, 'witnessed');
});

t.test('a host is written without a scheme or a path', async (t) => {
  const isValid = (host) => Value.Check(CitationsConfig, { hosts: [host] });
  t.same(['example.com', '*.example.com', 'example.com:8443', '[::1]:80'].filter(isValid).length, 4);
  t.same(['https://example.com', 'example.com/docs', '*', '', 'a*.example.com', 'me@example.com'].filter(isValid), []);
});
