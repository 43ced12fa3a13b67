import { once } from 'node:events';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import t from 'tap';
import { resolveConfig } from '#src/config/resolve.js';
import { executorFor } from '../support/claims.js';
import { mockServer } from '../support/mock.js';
import { TestRepo } from '../support/repo.js';
import { inSession, jobOf, runConfined, WALLED, withProgram } from './support.js';

const withCurl = withProgram('curl');
const FETCH = `node -e 'fetch(process.argv[1]).then((r) => r.text()).then(console.log, () => {})'`;
const GET = `node -e 'http.get(process.argv[1], (r) => r.pipe(process.stdout)).on("error", () => {})'`;
const CLIENTS = ['curl -fs', 'curl -fs --proxytunnel', "curl -fs --noproxy '*'", FETCH, GET];
const byEveryClient = (url) => CLIENTS.map((client) => `${client} ${url}`).join('; ');
const hello = (t) => mockServer(t, () => ({ body: 'hello' }));
const greetings = ({ output }) => output.match(/hello/g)?.length ?? 0;

/** A mock that answers on each of the machine's addresses. */
async function helloEverywhere(t) {
  const server = createServer((_, response) => response.end('hello')).listen(0, '0.0.0.0');
  await once(server, 'listening');
  t.teardown(() => server.close().closeAllConnections());
  return server.address().port;
}

for (const [kind, Sandbox] of Object.entries(WALLED)) {
  const sandbox = new Sandbox([]);
  const confined = (keepsMachine) => async (script, setup) => {
    const result = await runConfined(sandbox, script, { keepsMachine, setup, env: setup.env });
    return { ...result, output: result.output + (result.advice ?? '') };
  };
  for (const [way, run] of Object.entries({
    run: (script, setup) => sandbox.run(jobOf(script, { setup, env: setup.env ?? {} })),
    confine: confined(false),
    'confine on the machine': confined(true),
  })) {
    t.test(`${kind}, ${way}: setup reaches only the local ports that are named`, withCurl, async (t) => {
      const [named, other] = [await hello(t), await hello(t)];
      const env = { REGISTRY: `http://localhost:${named.port}` };
      t.equal(greetings(await run(byEveryClient(named.url), { env })), CLIENTS.length);
      const refused = await run(`${byEveryClient(other.url)}; exit 7`, { env });
      t.match(refused, { exitCode: 7, output: `\`setup_network: ["127.0.0.1:${other.port}"]\`` });
      t.same(other.calls, []);
      t.equal(greetings(await run(`curl -s --noproxy '*' ${other.url}`, { setup_network: 'open' })), 1);
    });
  }

  t.test(`${kind}: the machine's other addresses are refused too`, withCurl, async (t) => {
    const port = await helloEverywhere(t);
    const own = Object.values(networkInterfaces()).flatMap((all) => all.filter(({ family }) => family === 'IPv4'));
    for (const { address } of own) {
      const script = byEveryClient(`http://${address}:${port}`);
      t.equal(greetings(await sandbox.run(jobOf(script, { setup: {} }))), 0, address);
      const named = await sandbox.run(jobOf(script, { setup: { setup_network: [`${address}:${port}`] } }));
      t.ok(greetings(named) >= CLIENTS.length - 1, 'unless they are named');
    }
  });

  t.test(`${kind}: the repository's own files name nothing`, withCurl, async (t) => {
    const registry = await mockServer(t, () => ({
      body: { name: 'a', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': { name: 'a', version: '1.0.0' } } },
    }));
    const repo = new TestRepo({
      'package.json': '{}',
      '.npmrc': `registry=${registry.url}\nupdate-notifier=false\nfetch-retries=0`,
    });
    const executor = await executorFor(t, { sandbox: kind });
    const prepare = (more) =>
      inSession(t, executor, repo, { setup: 'npm view a version', ...more }, async ({ session }) =>
        session.prepare(await session.layoutOf(repo.base)),
      );
    t.match(await prepare(), { failure: { output: `refused setup a connection to 127.0.0.1:${registry.port}` } });
    t.same(registry.calls, []);
    t.notOk((await prepare({ setup_network: [`127.0.0.1:${registry.port}`] })).failure);
  });
}

t.test('setup_network takes open, or addresses with their ports', async (t) => {
  const load = (setup_network) => () =>
    resolveConfig({ repos: { a: { path: '.', tests: { command: 'a', junit: 'b', setup_network } } } }, '/');
  for (const good of ['open', ['localhost:4873', '[::1]:80']]) t.doesNotThrow(load(good));
  for (const bad of [true, ['localhost'], ['*:*']]) t.throws(load(bad), /setup_network/);
});
