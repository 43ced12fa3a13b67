import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Bubblewrap } from '#src/lab/sandbox/bubblewrap.js';
import { SandboxRuntime } from '#src/lab/sandbox/runtime/runtime.js';
import { kill } from '#src/support/processes.js';
import { withBubblewrap } from '../support/claims.js';
import { needs } from '../support/needs.js';
import { tempDir } from '../support/repo.js';
import { witnessInputOf } from '../support/witness-input.js';

/** Options for a test that needs bubblewrap, and a program that `probe` finds. */
export const withProgram = (name, probe = `command -v ${name}`) => ({
  ...withBubblewrap,
  ...needs(name, spawnSync('sh', ['-c', probe]).status === 0),
});

/** The sandboxes that have walls. Each is made with the paths that it hides. */
export const WALLED = { bubblewrap: Bubblewrap, 'sandbox-runtime': SandboxRuntime };

export function jobOf(command, { jobDir = tempDir(), ...more } = {}) {
  for (const folder of ['checkout/cached', 'home', 'tmp', 'cache'])
    mkdirSync(join(jobDir, folder), { recursive: true });
  const limits = { timeoutSeconds: 120, memoryMegabytes: 1024, signal: new AbortController().signal };
  return { command, jobDir, cachedFolders: [], mounts: [], env: {}, ...limits, ...more };
}

/** Starts a script behind walls, as an agent is started. It can write `cwd`. */
export async function startConfined(builder, script, { cwd = tempDir(), env, writable = [], ...more } = {}) {
  const scratch = tempDir();
  const walls = { keepsMachine: false, readOnly: [], ...more, writable: [cwd, ...writable] };
  const launch = { command: ['sh', '-c', script], cwd, env: { PATH: process.env.PATH, ...env } };
  const confined = await builder.confine(launch, { ...walls, hidden: [scratch, ...(more.hidden ?? [])] }, scratch);
  const [program, ...args] = confined.command;
  const child = spawn(program, args, { cwd: confined.cwd, env: confined.env, detached: true });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => {
      output += chunk;
    });
  const closed = once(child, 'close');
  const ended = once(child, 'exit').then(async ([exitCode]) => {
    kill(-child.pid);
    await closed;
    const result = { exitCode, output, hasStarted: confined.hasStarted(), advice: confined.adviceOn?.(output) };
    await confined.close();
    return result;
  });
  return { child, confined, ended };
}

export const runConfined = async (...args) => (await startConfined(...args)).ended;

/** Gives `work` a session, and `run(command, options)`, which runs on the head. */
export async function inSession(t, executor, testRepo, settings, work) {
  const { repo, commit, signal } = await witnessInputOf(t, testRepo);
  return executor.withSession(repo, settings, signal, (session) => {
    const run = async (command, request) => {
      const prepared = await session.prepare(await session.layoutOf(commit));
      return session.run(prepared, { command, env: settings.env ?? {}, ...request }, async (outcome) => outcome);
    };
    return work({ session, run });
  });
}
