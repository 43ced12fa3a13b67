import t from 'tap';
import { startService } from '../support/service.js';
import { TOKENS } from './fleet.js';

const service = await startService(t, { tokens: [{ name: 'ops', role: 'operator', secret: TOKENS.operator }] });

t.test('the page and all that it names are served with no token, under the policy', async (t) => {
  const page = await service.get('/');
  t.match(page.headers['content-type'], /^text\/html/);
  const assets = [...page.text.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => `/${path}`);
  t.same(assets, ['/assets/icon.svg', '/assets/main.css', '/assets/main.js']);
  for (const path of ['/', ...assets]) {
    const { status, headers } = await service.get(path);
    t.equal(status, 200, path);
    t.match(headers, { 'x-content-type-options': 'nosniff', 'content-security-policy': /^default-src 'none'; / });
    t.notMatch(headers['content-security-policy'], /unsafe|\*|https?:|data:/);
  }
});

t.test('the licence of each bundled library is kept', async (t) => {
  const { text } = await service.get('/assets/licenses.txt');
  t.same(text.match(/^\S+(?= \d+\.\d+\.\d+$)/gm), ['@kurkle/color', 'chart.js', 'diff', 'preact']);
  t.equal(text.match(/Permission is hereby granted|Redistribution and use/g).length, 4);
});

t.test('no other file is served', async (t) => {
  const operator = service.as(TOKENS.operator);
  for (const path of ['/assets/', '/assets/nothing.js', '/assets/..%2fsrc%2fapp.js']) {
    t.equal((await operator.get(path)).status, 404, path);
  }
});
