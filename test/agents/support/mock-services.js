// node mock-services.js PORT COMMAND...: serves a package registry and a token service on loopback while the command runs.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { tempDir } from '../../support/repo.js';

const [port, program, ...args] = process.argv.slice(2);
const manifest = { name: 'greeting', version: '1.0.0' };
const source = tempDir({
  'package/package.json': JSON.stringify(manifest),
  'package/index.js': "module.exports = 'Hello';",
});
const dist = { tarball: `http://127.0.0.1:${port}/greeting.tgz` };

const ANSWERS = {
  '/greeting': JSON.stringify({
    ...manifest,
    'dist-tags': { latest: '1.0.0' },
    versions: { '1.0.0': { ...manifest, dist } },
  }),
  '/greeting.tgz': execFileSync('tar', ['-cz', 'package'], { cwd: source }),
  '/token': JSON.stringify({ access_token: 'renewed-access', refresh_token: 'renewed-refresh' }),
};

const server = createServer(({ url }, response) => response.writeHead(ANSWERS[url] ? 200 : 404).end(ANSWERS[url]));
await once(server.listen(Number(port), '127.0.0.1'), 'listening');
const [code] = await once(spawn(program, args, { stdio: 'inherit' }), 'exit');
process.exit(code ?? 1);
