import { SetupError } from '../support/errors.js';
import { GitError, runGit } from './command.js';
import { discoverRepo } from './discover.js';

const OLDEST_GIT = [2, 36] as const;

export async function requireGit(): Promise<void> {
  const { stdout } = await runGit({ folder: '.' }, ['version']).catch(() => {
    throw new SetupError('loopgate needs git, and none was found on the PATH.');
  });
  const [major = 0, minor = 0] = (stdout.match(/\d+/g) ?? []).map(Number);
  if (major < OLDEST_GIT[0] || (major === OLDEST_GIT[0] && minor < OLDEST_GIT[1])) {
    throw new SetupError(`loopgate needs git ${OLDEST_GIT.join('.')} or later, and this is ${stdout.trim()}.`);
  }
}

/** The git folder of the checkout, worktree or bare repository that holds `folder`. */
export async function findGitDir(folder: string): Promise<string> {
  try {
    const found = discoverRepo(folder);
    if (!found) throw new GitError('No git folder was found.');
    await runGit(found, ['rev-parse', '--git-dir']);
    return found.gitDir;
  } catch (error) {
    if (!(error instanceof GitError)) await requireGit();
    throw new SetupError(`${folder} is not a git repository.`, { cause: error });
  }
}

/** The top of the checkout that holds `folder`; `folder` itself where there is none. */
export async function findCheckoutRoot(folder: string): Promise<string> {
  return discoverRepo(folder)?.top ?? folder;
}
