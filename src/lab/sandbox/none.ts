import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { SetupError } from '../../support/errors.js';
import { endGroup, marked } from '../../support/processes.js';
import { copyCachedFolders } from '../disk.js';
import { inShortFolder } from '../short-folder.js';
import { WINDOWS_MESSAGE } from './problems.js';
import type { Job, JobResult, Sandbox } from './sandbox.js';
import { environmentOf, LIMITED_SHELL, supervise } from './supervise.js';
import { findToolchains } from './toolchains.js';
import { usageOf } from './usage.js';

// Descriptor 3 closes when the service dies, however it dies, and the job's group goes with it.
const LIFELINE = '(read _ <&3; kill -9 0) >/dev/null 2>&1 & exec 3<&-;';

/** Runs jobs as the service's own user, with limits and a clean environment, and with no walls. */
export function createNoSandbox(): Sandbox {
  return { kind: 'none', isolates: false, check, pathOf: (jobDir) => jobDir, run };
}

async function check(): Promise<void> {
  if (process.platform === 'win32') throw new SetupError(WINDOWS_MESSAGE);
}

function run(job: Job): Promise<JobResult> {
  return inShortFolder((tmp) => runWith(tmp, job));
}

async function runWith(tmp: string, job: Job): Promise<JobResult> {
  await copyCachedFolders(job);
  const mark = randomUUID();
  const env = {
    ...findToolchains().env,
    // A home folder can be a repository, which git would find from the checkout.
    GIT_CEILING_DIRECTORIES: job.jobDir,
    ...environmentOf(job, join(job.jobDir, 'home'), tmp),
    LOOPGATE_RUN: mark,
  };
  const child = spawn('/bin/sh', ['-c', `${LIFELINE} ${LIMITED_SHELL}`, 'sh', job.command], {
    cwd: join(job.jobDir, 'checkout'),
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  return supervise(child, job, {
    usage: async () => usageOf('/proc', await marked(mark), job.memoryMegabytes),
    end: () => endGroup(child.pid, mark),
  }).finally(() => child.stdio[3]?.destroy());
}
