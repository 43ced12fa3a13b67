import { execFile, spawn } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { finished } from 'node:stream/promises';
import { promisify } from 'node:util';
import { SetupError } from '../support/errors.js';
import { oneLine } from '../support/text.js';
import { copyLoans } from './loans.js';
import { kill, processesIn, usageOf } from './processes.js';
import type { Job, Outcome, Sandbox } from './sandbox.js';
import { environmentOf, LIMITED_SHELL, supervise } from './supervise.js';
import { exists, findToolchains } from './toolchains.js';
import { viewArguments } from './view.js';

// The same for every job, so that what `setup` made, such as a virtualenv, works in a later one.
const ROOM = '/loopgate';

// As process 1, the shell cannot be seen to exit until the kernel has ended all the others.
const WALLS = ['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent', '--new-session', '--as-pid-1'];
const DEVICES = ['--proc', '/proc', '--dev', '/dev'];

export class Bubblewrap implements Sandbox {
  readonly kind = 'bubblewrap';
  private works = false;
  private overlays?: Promise<boolean>;

  constructor(private readonly hidden: readonly string[]) {}

  async check(): Promise<void> {
    if (this.works) return;
    const fault = await faultOf([]);
    if (fault) {
      throw new SetupError(
        `bubblewrap cannot run here: ${fault}. Install it and allow user namespaces, ` +
          'or set `sandbox: none` to run judged code with no sandbox.',
      );
    }
    this.works = true;
  }

  pathOf(): string {
    return ROOM;
  }

  async run(job: Job): Promise<Outcome> {
    await this.check();
    const args = await this.argumentsFor(job);
    // Through a pipe, since any user can read a command line, and `env` may hold a registry's token.
    const child = spawn('bwrap', ['--args', '3', '/bin/sh', '-c', LIMITED_SHELL, 'sh', job.command], {
      env: { PATH: process.env.PATH },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'pipe'],
    });
    const [input, reports] = child.stdio.slice(3) as [Duplex, Duplex];
    // A broken pipe only says that bubblewrap has ended, which its exit reports better.
    input.on('error', () => {}).end(args.map((arg) => `${arg}\0`).join(''));
    let status = '';
    const reported = finished(
      reports.on('data', (chunk) => {
        status += chunk;
      }),
      { writable: false },
    ).catch(() => {});
    const firstProcess = (): string | undefined => /"child-pid": (\d+)/.exec(status)?.[1];
    const outcome = await supervise(child, job, {
      async usage() {
        // Until the sandbox is set up, its root is still the machine's own.
        const root = `/proc/${firstProcess()}/root`;
        const pids = (await exists(`${root}${ROOM}/checkout`)) ? await processesIn(`${root}/proc`) : [];
        return usageOf(`${root}/proc`, pids);
      },
      async end() {
        if (child.exitCode === null && child.signalCode === null) kill(Number(firstProcess() ?? child.pid));
      },
    });
    await reported;
    // A failed set-up exits 1 as a failed command does, but reports no exit code.
    if (outcome.stopped || status.includes('"exit-code"')) return outcome;
    throw new SetupError(`bubblewrap could not set up the sandbox: ${oneLine(outcome.output) || 'it was killed'}.`);
  }

  private async argumentsFor(job: Job): Promise<string[]> {
    const toolchains = await findToolchains();
    const env = { ...toolchains.env, ...environmentOf(job, `${ROOM}/home`, '/tmp') };
    await mkdir(join(job.room, 'shm'));
    return [
      ...WALLS,
      ...(job.network ? ['--share-net'] : []),
      ...DEVICES,
      // All that can be written is on disk: a tmpfs would be a way round the memory limit.
      ...['--bind', join(job.room, 'shm'), '/dev/shm', '--bind', join(job.room, 'tmp'), '/tmp'],
      ...(await viewArguments({ toolchains: toolchains.folders, mounts: job.mounts, hidden: this.hidden })),
      ...['checkout', 'home'].flatMap((name) => ['--bind', join(job.room, name), join(ROOM, name)]),
      ...(await this.lend(job)),
      ...['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', `${ROOM}/checkout`, '--json-status-fd', '4'],
      ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
    ];
  }

  /** An overlay costs nothing to make. It takes bubblewrap 0.11, and a kernel and file system that allow it. */
  private async lend(job: Job): Promise<string[]> {
    const [first] = job.loans;
    if (!first) return [];
    this.overlays ??= overlay(first.source, join(job.room, 'probe'), join(job.room, 'tmp'))
      .then(faultOf)
      .then(
        (fault) => !fault,
        () => false,
      );
    if (!(await this.overlays)) return copyLoans(job).then(() => []);
    const overlays = job.loans.map(({ source, path }, n) => overlay(source, join(job.room, `${n}`), join(ROOM, path)));
    return (await Promise.all(overlays)).flat();
  }
}

async function overlay(source: string, scratch: string, target: string): Promise<string[]> {
  const folders = [join(scratch, 'upper'), join(scratch, 'work')];
  for (const folder of folders) await mkdir(folder, { recursive: true });
  return ['--overlay-src', source, '--overlay', ...folders, target];
}

/** Why an empty command fails in a sandbox with these further arguments, if it does. */
async function faultOf(args: string[]): Promise<string | undefined> {
  const probe = [...WALLS, '--ro-bind', '/', '/', ...DEVICES, ...args, '/bin/sh', '-c', ':'];
  try {
    await promisify(execFile)('bwrap', probe, { env: { PATH: process.env.PATH }, timeout: 60_000 });
    return undefined;
  } catch (error) {
    const { code, stderr = '' } = error as { code?: unknown; stderr?: string };
    return code === 'ENOENT' ? 'there is no bwrap on the PATH (it is for Linux only)' : oneLine(stderr) || 'it failed';
  }
}
