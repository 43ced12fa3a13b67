import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { copyLoans } from './loans.js';
import type { Job, Outcome, Sandbox } from './sandbox.js';
import { environmentOf, kill, limitedShell, supervise } from './supervise.js';
import { findToolchains } from './toolchains.js';
import { processesIn, readProcess, usageOf } from './usage.js';

// Descriptor 3 closes when the service dies, however it dies, and the job's group goes with it.
const LIFELINE = '(read _ <&3; kill -9 0) >/dev/null 2>&1 & exec 3<&-;';

/** Runs jobs as the service's own user, with limits and a clean environment, and with no walls. */
export function createNoSandbox(): Sandbox {
  return { kind: 'none', check: async () => {}, pathOf: (room) => room, run };
}

async function run(job: Job): Promise<Outcome> {
  await copyLoans(job);
  const mark = randomUUID();
  const env = {
    ...(await findToolchains()).env,
    // The data folder often lies in the judged repository, which git would find from the checkout.
    GIT_CEILING_DIRECTORIES: job.room,
    ...environmentOf(job, join(job.room, 'home'), join(job.room, 'tmp')),
    LOOPGATE_RUN: mark,
  };
  const child = spawn('/bin/sh', ['-c', `${LIFELINE} ${limitedShell(job)}`, 'sh', job.command], {
    cwd: join(job.room, 'checkout'),
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  return supervise(child, job, {
    usage: async () => usageOf('/proc', await marked(mark)),
    async end() {
      if (child.pid) kill(-child.pid);
      for (const pid of await marked(mark)) kill(Number(pid));
    },
  }).finally(() => child.stdio[3]?.destroy());
}

/** The job's processes, with those that left its group, known by the mark in their environment. */
async function marked(mark: string): Promise<string[]> {
  const pids = await processesIn('/proc');
  const environments = await Promise.all(pids.map((pid) => readProcess('/proc', pid, 'environ')));
  return pids.filter((_, index) => environments[index]?.includes(mark));
}
