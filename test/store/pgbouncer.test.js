import { spawn } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import t from 'tap';
import { openDatabase } from '#src/store/open.js';
import { heldRun } from '../support/held-run.js';
import { freePort } from '../support/mock.js';
import { needs } from '../support/needs.js';
import { needsPostgres, startPostgres } from '../support/postgres.js';
import { putFiles } from '../support/repo.js';
import { startService } from '../support/service.js';
import { eventually } from '../support/wait.js';

const folders = [...process.env.PATH.split(delimiter), '/usr/sbin'];
const program = folders.map((folder) => join(folder, 'pgbouncer')).find(existsSync);

/** PgBouncer in session mode, with its defaults, in front of `url`. Gives the URL through it. */
async function startPgBouncer(t, url) {
  const through = Object.assign(new URL(url), { port: await freePort() });
  const dir = mkdtempSync(join(tmpdir(), 'loopgate-pgbouncer-'));
  chmodSync(dir, 0o755);
  const settings = [
    '[databases]',
    `* = host=127.0.0.1 port=${new URL(url).port}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${through.port}`,
    'unix_socket_dir =',
    'pool_mode = session',
    'auth_type = trust',
    `auth_file = ${dir}/users`,
  ];
  putFiles(dir, { 'pgbouncer.ini': `${settings.join('\n')}\n`, users: '"postgres" ""\n' });
  // It refuses to run as root.
  const child = spawn(program, [...(process.getuid() === 0 ? ['--user=postgres'] : []), join(dir, 'pgbouncer.ini')]);
  t.teardown(() => {
    child.kill('SIGKILL');
    rmSync(dir, { recursive: true });
  });
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  await eventually(() => log.includes('process up'));
  return through.href;
}

t.test('through PgBouncer', { ...needsPostgres, ...needs('PgBouncer', program !== undefined) }, async (t) => {
  const store = await startPgBouncer(t, (await startPostgres()).database());
  const run = heldRun(t);
  run.release();
  const api = await startService(t, { ...run.config, store });
  t.match((await api.post('/adjudicate', { ...run.turn, lane: 'a' })).body, {
    verdict: 'WITNESSED',
    lane: { cycle: 1 },
  });
  await api.close();

  const database = await openDatabase(store);
  const [limit] = await database.transact([], (sql) => sql.query('SHOW idle_in_transaction_session_timeout'));
  t.same(Object.values(limit), ['15s'], 'a frozen replica still loses its locks');
  await database.close();
});
