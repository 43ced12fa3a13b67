import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { GitError } from '../../git/command.js';
import { kill } from '../../support/processes.js';
import { oneLine } from '../../support/text.js';
import { type Remote, withoutSecrets } from './remote.js';

/** Where the mirror keeps the commit of the remote's HEAD. */
export const DEFAULT_REF = 'refs/default/HEAD';

// As a pattern, HEAD may be absent, as it is in a remote whose default branch was never pushed.
const REFSPECS = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*', `+HEAD*:${DEFAULT_REF}*`];
const FLAGS = ['--prune', '--progress', '--update-shallow', '--no-write-fetch-head', '--no-recurse-submodules'];

const LONGEST_FETCH_MS = 3_600_000;

const SETTINGS = [
  // Objects arrive as one pack, so a killed fetch cannot leave a commit without its files.
  'fetch.unpackLimit=1',
  'fetch.writeCommitGraph=false',
  'maintenance.auto=false',
  'gc.auto=0',
  `core.hooksPath=${devNull}`,
  'core.logAllRefUpdates=false',
  // Ends a fetch that outlives a killed service.
  'http.lowSpeedLimit=1',
  'http.lowSpeedTime=120',
];

// The operator's keys, proxies and certificates apply. What would aim git at another repository, or trace, does not.
const INHERITED = /^(?!GIT_)|^GIT_(SSH|SSL|PROXY|HTTP|CONFIG_|EXEC_PATH)/;

const ANSWER_LOGIN = `!f() { printf 'username=%s\\npassword=%s\\n' "$LOOPGATE_GIT_USERNAME" "$LOOPGATE_GIT_PASSWORD"; }; f`;
const PROGRESS = /^(remote: )?(Enumerating|Counting|Compressing|Receiving|Resolving|Total) |^From |^ [ *+t=-] /;

export class StalledError extends GitError {}

export interface FetchOptions {
  signal: AbortSignal;
  /** How long git may go without a sign of progress. */
  stallMs: number;
}

/** Makes the mirror's branches and tags those of the remote. The message of a `GitError` holds no credentials. */
export async function fetchInto(gitDir: string, remote: Remote, { signal, stallMs }: FetchOptions): Promise<void> {
  signal.throwIfAborted();
  // The operator's own helpers are set aside, since one of them might save the password.
  const helpers = remote.login
    ? ['credential.helper=', `credential.${remote.login.origin}.helper=${ANSWER_LOGIN}`]
    : [];
  const settings = [...SETTINGS, ...helpers].flatMap((setting) => ['-c', setting]);
  // The remote may have been deepened since it was first fetched.
  const flags = isShallow(gitDir) ? [...FLAGS, '--unshallow'] : FLAGS;
  // In a session of its own, ssh has no terminal to prompt on, and one signal ends git with all its helpers.
  const child = spawn('git', [...settings, '--git-dir', gitDir, 'fetch', ...flags, '--', remote.url, ...REFSPECS], {
    env: environment(remote),
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
  });

  let output = '';
  let stalled = false;
  const end = (): void => {
    child.stderr.destroy();
    if (child.pid) kill(-child.pid);
  };
  const watchdog = setTimeout(() => {
    stalled = true;
    end();
  }, stallMs);
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    output = (output + chunk).slice(-20_000);
    watchdog.refresh();
  });
  const deadline = setTimeout(end, LONGEST_FETCH_MS);
  signal.addEventListener('abort', end);
  try {
    const [code] = await once(child, 'close');
    if (code === 0) return;
    if (stalled) throw new StalledError(`there was no progress for ${stallMs / 1000} seconds`);
    throw new GitError(causeIn(withoutSecrets(output, remote)));
  } finally {
    clearTimeout(watchdog);
    clearTimeout(deadline);
    signal.removeEventListener('abort', end);
  }
}

export function isShallow(gitDir: string): boolean {
  return existsSync(join(gitDir, 'shallow'));
}

function environment({ login }: Remote): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    LC_ALL: 'C',
    GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    SSH_ASKPASS_REQUIRE: 'never',
    GCM_INTERACTIVE: 'never',
    ...(login && { LOOPGATE_GIT_USERNAME: login.username, LOOPGATE_GIT_PASSWORD: login.password }),
  };
}

function causeIn(output: string): string {
  const lines = output.split(/[\r\n]+/).filter((line) => !PROGRESS.test(line));
  return oneLine(lines.join(' '), 400) || 'git was killed';
}
