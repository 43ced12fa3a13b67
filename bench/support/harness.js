import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Pool } from 'undici';
import { TestRepo, tempDir } from '../../test/support/repo.js';
import { eventually } from '../../test/support/wait.js';

const BIN = fileURLToPath(import.meta.resolve('#bin'));
const JSON_BODY = { 'content-type': 'application/json' };

/** Starts a server that logs to a file, as it would in production, and gives a client for it. */
export async function launch(args, cwd = tempDir()) {
  const log = join(cwd, 'log');
  const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', openSync(log, 'w'), 'inherit'] });
  const exited = once(child, 'exit');
  process.on('exit', () => child.kill('SIGKILL'));
  const [url] = await eventually(() => {
    if (child.exitCode !== null) throw new Error('The server did not start.');
    return /http:\/\/127[^"]+/.exec(readFileSync(log, 'utf8'));
  }, 300_000);
  const pool = new Pool(url);
  return {
    url,
    pid: child.pid,
    /** A GET, or with a body a POST. Throws on an error status, so that no figure is of refusals. */
    async call(path, body, headers) {
      const sent = body === undefined || typeof body === 'string' ? body : JSON.stringify(body);
      const response = await pool.request({
        path,
        method: sent ? 'POST' : 'GET',
        body: sent,
        headers: { ...JSON_BODY, ...headers },
      });
      const answer = await response.body.json();
      if (response.statusCode >= 400) throw Object.assign(new Error(answer.detail), answer);
      return answer;
    },
    async stop() {
      await pool.close();
      child.kill('SIGTERM');
      await exited;
    },
  };
}

/** `loopgate serve` with its defaults: SQLite on disk, and a log line for each request. */
export function serve(config = {}) {
  const repos = config.repos ?? { app: { path: new TestRepo({ 'a.js': 'one();\n' }).dir } };
  return launch([BIN, 'serve', '--port', '0'], tempDir({ 'loopgate.yaml': JSON.stringify({ ...config, repos }) }));
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
export const median = (values) => percentile(values, 0.5);
export const ms = (value) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;

/** Takes the measures in turn, so that a noisy moment falls on all of them alike, and gives each one's median. */
export async function inTurn(rounds, ...measures) {
  const results = measures.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, measure] of measures.entries()) results[index].push(await measure(round));
  }
  return results.map(median);
}
