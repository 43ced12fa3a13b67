import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { devNull } from 'node:os';
import { delimiter, isAbsolute } from 'node:path';
import type { Request } from '../../../schemas/turn.js';
import { MEBIBYTE, readText } from '../../outbound/read.js';
import type { Repo } from '../../repos/repo.js';
import { abortable } from '../../support/abort.js';
import { RetryableError } from '../../support/errors.js';
import { endGroup } from '../../support/processes.js';
import { counted, quote } from '../../support/text.js';

export interface DosRun {
  command: string;
  args: readonly string[];
  env: Record<string, string>;
  repo: Repo;
  signal: AbortSignal;
  timeoutMs: number;
}

export interface DosOutput {
  code: number;
  stdout: string;
  stderr: string;
}

const MAX_OUTPUT_BYTES = 4 * MEBIBYTE;

// dos runs git, and the judged repository's own settings could name programs for git to run.
const GIT_SETTINGS = Object.entries({
  'core.fsmonitor': 'false',
  'core.hooksPath': devNull,
  'log.showSignature': 'false',
  'safe.directory': '*',
});

/** Runs dos in the repository. However it ends, the processes that it started end with it. */
export async function runDos({ command, args, env, repo, signal, timeoutMs }: DosRun): Promise<DosOutput> {
  signal.throwIfAborted();
  const deadline = AbortSignal.timeout(Math.ceil(timeoutMs));
  const mark = randomUUID();
  const child = spawn(command, args, {
    cwd: repo.config.path ?? repo.git.location.gitDir,
    env: { ...environment(repo), ...env, LOOPGATE_RUN: mark },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  let ending: Promise<void> | undefined;
  const end = (): Promise<void> => {
    ending ??= endGroup(child.pid, mark);
    return ending;
  };
  const finished = Promise.all([
    // A child that is left behind would hold the pipes open.
    once(child, 'exit').finally(end),
    readText('dos', child.stdout, MAX_OUTPUT_BYTES),
    readText('dos', child.stderr, MAX_OUTPUT_BYTES),
  ]);
  try {
    const [[code, killedBy], stdout, stderr] = await abortable(finished, AbortSignal.any([signal, deadline]));
    if (code === null) throw new Error(`dos was ended by ${killedBy}.`);
    return { code, stdout, stderr };
  } catch (error) {
    signal.throwIfAborted();
    if (deadline.aborted) throw new RetryableError(`dos did not finish within ${counted(timeoutMs / 1000, 'second')}.`);
    if (child.pid !== undefined) throw error;
    const cause = `${quote(command)} could not start (${(error as NodeJS.ErrnoException).code}).`;
    throw new Error(`${cause} \`command\` must be one installed program; further words go in \`args\`.`);
  } finally {
    await end();
    child.stdout.destroy();
    child.stderr.destroy();
  }
}

/** Enough to find and run a Python program, and none of the service's secrets. */
function environment({ git }: Repo): NodeJS.ProcessEnv {
  const { PATH = '', HOME, LANG, TMPDIR } = process.env;
  const { borrowedObjects } = git.location;
  return {
    // A relative entry, like Python's search of the current folder, would find the agent's own programs.
    PATH: PATH.split(delimiter).filter(isAbsolute).join(delimiter),
    PYTHONSAFEPATH: '1',
    PYTHONUTF8: '1',
    HOME,
    LANG,
    TMPDIR,
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_ALLOW_PROTOCOL: '',
    GIT_ALTERNATE_OBJECT_DIRECTORIES: borrowedObjects && JSON.stringify(borrowedObjects),
    GIT_CONFIG_COUNT: String(GIT_SETTINGS.length),
    ...Object.fromEntries(
      GIT_SETTINGS.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
  };
}

/** The arguments that put a request to the `dos` command line. Throws where it has no such question. */
export function dosArgv(request: Request): string[] {
  const word = (field: keyof Request): string => {
    const value = request[field];
    if (!value) throw new Error(`dos needs the criterion's ${field}.`);
    if (value.startsWith('-')) throw new Error(`The ${field} begins with "-", so dos would take it for an option.`);
    if (value.includes('\0')) throw new Error(`The ${field} holds a NUL character, which no command can be given.`);
    return value;
  };
  switch (request.kind) {
    case 'commit-audit':
      return ['commit-audit', '--json', word('ref')];
    case 'verify':
      return ['verify', '--json', word('plan'), word('phase')];
    case 'test-witness':
      return ['test-witness', '--json', '--baseline', word('baseline'), '--candidate', word('candidate')];
    case 'citation-resolve':
      return ['witness', '--json', 'citation_resolve', word('subject')];
    case 'witness':
      return ['witness', '--json', word('source'), word('subject')];
    default:
      throw new Error(`dos cannot answer the kind ${request.kind}.`);
  }
}
