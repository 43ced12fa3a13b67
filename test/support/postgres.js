import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { freePort } from './mock.js';
import { needs } from './needs.js';

const DEBIAN = '/usr/lib/postgresql';
const debianFolders = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : [];
const bin = [...debianFolders, ...process.env.PATH.split(delimiter)].find((folder) =>
  existsSync(join(folder, 'initdb')),
);

export const needsPostgres = needs('PostgreSQL', bin !== undefined);

/** A throwaway server on loopback. It is stopped and removed when the process ends. */
export async function startPostgres({ durable = false } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'loopgate-postgres-'));
  chmodSync(dir, 0o777);
  const data = join(dir, 'data');
  const port = await freePort();
  // The server refuses to run as root.
  const asOwner = process.getuid() === 0 ? ['runuser', '-u', 'postgres', '--'] : [];
  const commandOf = (program, args) => [...asOwner, join(bin, program), ...args];
  const run = (program, args, input) => {
    const [command, ...rest] = commandOf(program, args);
    return execFileSync(command, rest, { cwd: dir, input, encoding: 'utf8', stdio: 'pipe' });
  };
  const options = `-p ${port} -k ${dir} -c listen_addresses=127.0.0.1 -c fsync=${durable}`;
  const start = () => run('pg_ctl', ['-D', data, '-l', join(dir, 'log'), '-o', options, '-w', 'start']);
  const stopArgs = ['-D', data, '-m', 'immediate', '-w', 'stop'];
  const urlOf = (database) => `postgres://postgres@127.0.0.1:${port}/${database}`;
  const psql = (url, script) => run('psql', ['-X', '-q', '-A', '-t', '-v', 'ON_ERROR_STOP=1', url], script).trim();

  run('initdb', ['-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync']);
  start();
  process.on('exit', () => {
    const [command, ...rest] = commandOf('pg_ctl', stopArgs);
    spawnSync(command, rest, { cwd: dir });
    rmSync(dir, { recursive: true, force: true });
  });

  let databases = 0;
  return {
    start,
    crash: () => run('pg_ctl', stopArgs),
    psql,
    dump: (url) => run('pg_dump', ['--no-owner', '--inserts', url]),
    /** The URL of a new, empty database. */
    database() {
      psql(urlOf('postgres'), `CREATE DATABASE d${++databases}`);
      return urlOf(`d${databases}`);
    },
  };
}
