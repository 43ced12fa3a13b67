import { once } from 'node:events';
import { connect } from 'node:net';
import t from 'tap';
import { startProxy } from '#src/lab/network/proxy.js';
import { mockServer } from '../support/mock.js';

/** Names are looked up in `answers` alone, one answer a time, so nothing but a mock can be dialled. */
async function proxyFor(t, settings, answers = {}) {
  const machine = { addressesOf: async (host) => answers[host]?.shift() ?? [], interfaces: () => [] };
  const proxy = await startProxy(settings, { host: '127.0.0.1', port: 0 }, machine);
  t.teardown(() => proxy.close());
  async function ask(line) {
    const socket = connect(proxy.port, '127.0.0.1');
    socket.write(`${line} HTTP/1.1\r\nHost: any\r\n\r\n`);
    const [answer] = await once(socket, 'data');
    socket.destroy();
    return Number(`${answer}`.split(' ')[1]);
  }
  return { ...proxy, ask };
}

t.test('a name is judged by its address, and only that address is dialled', async (t) => {
  const [named, other] = [await mockServer(t, () => ({})), await mockServer(t, () => ({}))];
  const answers = { 'alias.test': Array(4).fill(['127.0.0.1']) };
  const { ask, refused } = await proxyFor(t, { setup_network: [`localhost:${named.port}`] }, answers);
  const both = async ({ port }) => [
    await ask(`GET http://alias.test:${port}/`),
    await ask(`CONNECT alias.test:${port}`),
  ];
  t.same(
    [await both(named), await both(other)],
    [
      [200, 200],
      [403, 403],
    ],
  );
  t.same([refused(), other.calls], [[{ host: 'alias.test', port: other.port }], []]);
  for (const host of ['0x7f.1', '[::ffff:127.0.0.1]', '0.0.0.0'])
    t.equal(await ask(`CONNECT ${host}:${other.port}`), 403);
});

t.test("the operator's proxy gets all but this machine's addresses, with its password", async (t) => {
  const [next, named, other] = await Promise.all([1, 2, 3].map(() => mockServer(t, () => ({}))));
  const env = { HTTP_PROXY: `http://me:pw@127.0.0.1:${next.port}`, NO_PROXY: 'inner.test', REGISTRY: named.url };
  const { ask } = await proxyFor(t, { env });
  const statuses = [];
  for (const url of ['http://registry.test', named.url, other.url, 'http://inner.test'])
    statuses.push(await ask(`GET ${url}/a`));
  t.same(statuses, [200, 200, 403, 502]);
  t.same(
    next.calls.map(({ url, headers }) => [url, headers['proxy-authorization']]),
    [['http://registry.test/a', `Basic ${btoa('me:pw')}`]],
  );
});

t.test('a malformed request is refused, and the proxy goes on', async (t) => {
  const { url, port } = await mockServer(t, () => ({}));
  const { ask } = await proxyFor(t, { setup: url });
  for (const line of [`GET http://%zz@127.0.0.1:${port}/`, 'GET /', 'CONNECT a.test', 'CONNECT %:1', 'nonsense'])
    t.ok((await ask(line)) >= 400, line);
  t.equal(await ask(`GET ${url}/`), 200);
});
