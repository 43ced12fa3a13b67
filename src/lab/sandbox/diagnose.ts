import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { SandboxKind } from '../../../schemas/witness.js';
import { readNow } from '../../support/processes.js';
import { failureOf, problemOf, type SandboxFault, type SandboxProblem } from './problems.js';

const APPARMOR_SWITCH = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const EMPTY_SANDBOX = ['--unshare-all', '--cap-drop', 'ALL', '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev'];

/** Why a sandbox's trial did not run, given what it printed. */
export async function diagnose(kind: SandboxKind, output: string): Promise<SandboxProblem> {
  const { platform } = process;
  const fault = platform === 'linux' && (await faultOf([]));
  if (!fault) return failureOf(kind, platform, output);
  return problemOf({ ...fault, kind, platform, appArmorRestrictsNamespaces: readNow(APPARMOR_SWITCH).trim() === '1' });
}

/** How an empty command fails in bubblewrap with these further arguments, if it does. */
export async function faultOf(args: string[]): Promise<Pick<SandboxFault, 'stderr'> | undefined> {
  const probe = [...EMPTY_SANDBOX, ...args, '/bin/sh', '-c', ':'];
  try {
    await promisify(execFile)('bwrap', probe, { env: { PATH: process.env.PATH }, timeout: 60_000 });
    return undefined;
  } catch (error) {
    const { code, stderr = '' } = error as { code?: unknown; stderr?: string };
    return code === 'ENOENT' ? {} : { stderr };
  }
}
