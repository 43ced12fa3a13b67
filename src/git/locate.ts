import { SetupError } from '../support/errors.js';
import { GitError, runGit } from './command.js';
import { discoverRepo } from './discover.js';

/** `oldest` is the first minor release of git 2 that will do. */
export async function requireGit(oldest = 36, needer = 'loopgate'): Promise<void> {
  const { stdout } = await runGit({ folder: '.' }, ['version']).catch(() => {
    throw new SetupError('loopgate needs git, and none was found on the PATH.');
  });
  const [major = 0, minor = 0] = (stdout.match(/\d+/g) ?? []).map(Number);
  if (major < 2 || (major === 2 && minor < oldest)) {
    throw new SetupError(`${needer} needs git 2.${oldest} or later, and this is ${stdout.trim()}.`);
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
