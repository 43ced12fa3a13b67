import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import { request } from 'undici';
import { createService } from '#src/app.js';
import { readKey } from '#src/config/operator-key.js';
import { putFiles, TestRepo, tempDir } from './repo.js';
import { eventually } from './wait.js';

export const BIN = fileURLToPath(import.meta.resolve('#bin'));

/** `get`, `post`, `put` and `delete`, each giving `{ status, headers, text, body }`. `as` adds a token. */
export function apiAt(url, always = {}) {
  const send = (method) => async (path, payload, headers, signal) => {
    const isRaw = payload === undefined || typeof payload === 'string' || Buffer.isBuffer(payload);
    const response = await request(url + path, {
      method,
      signal,
      body: isRaw ? payload : JSON.stringify(payload),
      headers: { ...(payload !== undefined && { 'content-type': 'application/json' }), ...always, ...headers },
    });
    const text = await response.body.text();
    const isJson = /[/+]json/.test(response.headers['content-type']);
    return {
      status: response.statusCode,
      headers: response.headers,
      text,
      body: isJson ? JSON.parse(text) : undefined,
    };
  };
  const as = (secret) => apiAt(url, { authorization: `Bearer ${secret}` });
  return { url, get: send('GET'), post: send('POST'), put: send('PUT'), delete: send('DELETE'), as };
}

/** With no tokens, calls carry the operator's `key`. Those of `keyless` carry nothing. */
export function operatorAt(url, key) {
  const keyless = apiAt(url);
  return { ...(key ? keyless.as(key) : keyless), key, keyless };
}

function withDefaults(config) {
  const repos = config.repos ?? { app: { path: new TestRepo({ 'a.js': 'one();\n' }).dir } };
  return { listen: { port: 0 }, store: 'memory', data_dir: tempDir(), ...config, repos };
}

/** The service in this process, on a free port, in memory unless the config says otherwise. `logs` has its log lines. */
export async function startService(t, config = {}, options = {}) {
  const logs = [];
  const logger = pino({ level: 'debug' }, { write: (line) => logs.push(line) });
  const service = await createService(withDefaults(config), { logger, ...options });
  t.teardown(() => service.close());
  return { ...operatorAt(await service.listen(), service.key), logs, close: () => service.close() };
}

/** `loopgate serve` as a process. `launcher` goes before node, as in `['prlimit', '--fsize=1000']`. */
export async function spawnService(t, config = {}, { nodeOptions = '', launcher = [] } = {}) {
  const dir = tempDir();
  const whole = withDefaults(config);
  putFiles(dir, { 'loopgate.yaml': JSON.stringify(whole) });
  const [command, ...args] = [...launcher, process.execPath, BIN, 'serve'];
  const child = spawn(command, args, { cwd: dir, env: { ...process.env, NODE_OPTIONS: nodeOptions } });
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const stop = (signal) => {
    child.kill(signal);
    return exited;
  };
  t.teardown(() => stop('SIGKILL'));
  const [, url] = await eventually(() => {
    if (child.exitCode !== null) throw new Error(`the service did not start: ${output}`);
    return /listening on (http:[^"]+)/.exec(output);
  });
  const key = whole.tokens?.length || !whole.data_dir ? undefined : readKey(resolve(dir, whole.data_dir));
  return { ...operatorAt(url, key), dir, pid: child.pid, stop, output: () => output };
}
