import t from 'tap';
import { call } from '#src/outbound/call.js';
import { mockServer } from '../support/mock.js';

const ask = (url) => call({ name: 'It', url: new URL(url), signal: new AbortController().signal, timeoutMs: 60_000 });

t.test('calls go through the proxy that the environment names, but for loopback', async (t) => {
  const [proxy, local] = [
    await mockServer(t, () => ({ body: 'proxied' })),
    await mockServer(t, () => ({ body: 'direct' })),
  ];
  for (const name of Object.keys(process.env).filter((one) => /_proxy$/i.test(one))) delete process.env[name];
  process.env.HTTP_PROXY = 'me:hunter2@[';
  await t.rejects(ask('http://witness.invalid/'), { message: 'HTTP_PROXY is not a valid URL.' });

  process.env.HTTP_PROXY = `me:secret@127.0.0.1:${proxy.port}`;
  t.equal((await ask('http://witness.invalid/a?b')).text, 'proxied');
  t.has(proxy.calls, [
    { url: 'http://witness.invalid/a?b', headers: { 'proxy-authorization': `Basic ${btoa('me:secret')}` } },
  ]);
  t.equal((await ask(local.url)).text, 'direct');
});
