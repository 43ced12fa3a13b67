import fc from 'fast-check';
import t from 'tap';
import { hostOf, isLocal, mayDial, namedBy, textOf } from '#src/lab/network/addresses.js';
import { adviceOn } from '#src/lab/network/advice.js';
import { nextHopFor, throughProxy } from '#src/lab/network/variables.js';
import { holds } from '../support/property.js';

const byte = fc.integer({ min: 0, max: 255 });
const port = fc.integer({ min: 1, max: 65_535 });
const v4 = (first, second = byte) => fc.tuple(first, second, byte, byte).map((bytes) => bytes.join('.'));
const local = fc.oneof(v4(fc.constantFrom(127, 0)), v4(fc.constant(169), fc.constant(254)));
const far = v4(byte.filter((first) => ![0, 100, 127, 169].includes(first)));
const mapped = (address) => [address, `::ffff:${address}`, hostOf(`[::FFFF:${address}]`)];

t.test('loopback, unspecified and link-local addresses are local in every spelling', async (t) => {
  await holds(t, [local], (address) => [...mapped(address), `64:ff9b::${address}`].every((one) => isLocal(one, [])));
  for (const address of ['::', '::1', '0:0:0:0:0:0:0:1', 'fe80::1%eth0', 'FEBF::1', 'fd00:ec2::254', 'no address'])
    t.ok(isLocal(address, []), address);
  t.same(['0x7f.1', '2130706433', '%31%32%37.0.0.1'].map(hostOf), Array(3).fill('127.0.0.1'));
});

t.test("any other address is local only where it is one of the machine's own", async (t) => {
  await holds(t, [far], (address) => mapped(address).every((one) => !isLocal(one, []) && isLocal(one, [address])));
  t.same([isLocal('2001:db8::1', ['2001:db8::2']), isLocal('2001:DB8:0::2', ['2001:db8::2'])], [false, true]);
});

t.test('a named address is open on its own port alone', async (t) => {
  await holds(t, [local, port, port], (address, named, asked) => {
    const names = namedBy({ env: { REGISTRY: `http://${address}:${named}/` } });
    const reaches = (port) => mapped(address).map((one) => mayDial({ host: 'alias.test', port }, one, names, []));
    return reaches(named).every(Boolean) && (asked === named || !reaches(asked).some(Boolean));
  });
});

t.test('naming one local address opens no other', async (t) => {
  await holds(t, [local, local, port], (named, host, port) => {
    fc.pre(named !== host && named !== '0.0.0.0');
    return !mayDial({ host, port }, host, [{ host: named, port }], []);
  });
  const may = (host, address) => mayDial({ host, port: 81 }, address, namedBy({ setup: 'localhost:81 a.test:81' }), []);
  t.same([may('::1', '::1'), may('a.test', '127.0.1.1'), may('b.test', '127.0.1.1')], [true, true, false]);
});

t.test('what a configuration names', async (t) => {
  for (const [settings, expected] of [
    [{ setup: 'npm ci --registry=http://LocalHost:4873/ && chown 0:80 x && sleep 12:30' }, ['localhost:4873']],
    [{ env: { A: 'https://me:1234@[::1]/a', B: 'http://a.test,direct' } }, ['[::1]:443', 'a.test:80']],
    [{ env: { NO_PROXY: 'localhost,127.0.0.1', A: 'localhost:99999', B: 'redis://localhost' } }, []],
    [{ setup_network: ['127.0.0.1:8081', '127.0.0.1:8081'] }, ['127.0.0.1:8081']],
  ])
    t.same(namedBy(settings).map(textOf), expected);
});

t.test("the operator's proxy is the next hop, and is not shown to setup", async (t) => {
  const env = { HTTPS_PROXY: 'http://me:hunter2@s.test:1', http_proxy: 'p.test:2', NO_PROXY: '.in.test, localhost' };
  const hop = (host, scheme, from = env) => nextHopFor({ host, port: 443 }, scheme, from);
  t.same([hop('a.test', 'https'), hop('a.test', 'http')], [env.HTTPS_PROXY, 'http://p.test:2']);
  t.same([hop('a.in.test', 'https'), hop('bin.test', 'https')], [undefined, env.HTTPS_PROXY]);
  t.equal(hop('a.test', 'https', { npm_config_https_proxy: 'http://n.test:3' }), 'http://n.test:3');
  const inside = throughProxy({ ...env, NODE_OPTIONS: '--no-warnings' }, 9, '/a b.cjs');
  t.notMatch(JSON.stringify(inside), /hunter2|in\.test/);
  t.has(inside, { NO_PROXY: 'localhost', NODE_OPTIONS: '--require "/a b.cjs" --no-warnings' });
});

t.test('advice on a failure that the proxy did not see', async (t) => {
  const advice = (output) => adviceOn(output, [], [{ host: 'localhost', port: 81 }]);
  t.match(advice('connect ECONNREFUSED 127.0.0.1:4873'), 'setup_network: ["127.0.0.1:4873"]');
  t.match(advice('ssh: Could not resolve hostname a.test'), 'setup_network: open');
  t.same([advice('connect ECONNREFUSED 127.0.0.1:81'), advice('404 for localhost:82')], [undefined, undefined]);
});
