import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { copyFile, mkdtemp, rm, stat, utimes } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join, relative, resolve, sep } from 'node:path';
import { promisify } from 'node:util';
import { GitError } from '../git/command.js';
import { requireGit } from '../git/locate.js';
import { digest } from '../support/digest.js';
import { messageOf, SetupError } from '../support/errors.js';
import { oneLine } from '../support/text.js';
import { UnsendableError } from './errors.js';

type Environment = NodeJS.ProcessEnv;

/** What the service takes, and so the most that is ever read from git. */
const MAX_OUTPUT_MEBIBYTES = 64;
const PLAIN = ['--no-optional-locks', '--no-replace-objects', '-c', 'core.fsmonitor=false'];

// Unlike the service's git, this one keeps the user's settings: ignore rules and filters decide what a commit would hold.
async function git(cwd: string, env: Environment, args: readonly string[]): Promise<Buffer> {
  const options = { cwd, env, encoding: 'buffer', maxBuffer: MAX_OUTPUT_MEBIBYTES * 2 ** 20 } as const;
  try {
    return (await promisify(execFile)('git', [...PLAIN, '-c', `core.hooksPath=${devNull}`, ...args], options)).stdout;
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: Buffer };
    if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') throw new GitError(`it is over ${MAX_OUTPUT_MEBIBYTES} MiB`);
    throw new GitError(oneLine(stderr?.toString() || messageOf(error), 500));
  }
}

/** The working copy that an agent or a person works in. Nothing here changes its files, index or branches. */
export class Checkout {
  private constructor(
    readonly root: string,
    readonly gitDir: string,
    private readonly env: Environment,
  ) {}

  /** `env` is what git runs with, and with it any filter that the repository's config names. */
  static async open(folder: string, env: Environment = process.env): Promise<Checkout> {
    const found = await git(folder, env, ['rev-parse', '--show-toplevel', '--absolute-git-dir']).catch(
      async (cause) => {
        await requireGit();
        throw new SetupError(`${folder} is not in a git checkout (${messageOf(cause)}).`);
      },
    );
    const [root = '', gitDir = ''] = found.toString().split('\n');
    return new Checkout(root, gitDir, env);
  }

  async read(args: readonly string[], env: Environment = {}): Promise<string> {
    return (await git(this.root, { ...this.env, ...env }, args)).toString().trimEnd();
  }

  /** The commit that a revision names here, if any. */
  resolve(revision: string): Promise<string | undefined> {
    return this.read(['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`]).catch(() => undefined);
  }

  async head(): Promise<string> {
    const head = await this.resolve('HEAD');
    if (!head) throw new UnsendableError(`The current branch of ${this.root} has no commit yet. Make one first.`);
    return head;
  }

  async filesAt(commit: string): Promise<string[]> {
    return (await this.read(['ls-tree', '-r', '-z', '--name-only', commit])).split('\0').filter(Boolean);
  }

  /** The paths that are tracked, or new and not ignored. One that is in conflict is listed more than once. */
  async workingFiles(): Promise<string[]> {
    const listed = await this.read(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
    return listed.split('\0').filter(Boolean);
  }

  /** The git folder that all of the repository's worktrees share. */
  async commonGitDir(): Promise<string> {
    return resolve(this.root, await this.read(['rev-parse', '--git-common-dir']));
  }

  /** Changed and new paths that are not committed, leaving out ignored ones. */
  async uncommitted(): Promise<string[]> {
    const status = await this.read(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal']);
    return status.split('\0').flatMap((entry) => (entry ? [entry.slice(3)] : []));
  }

  /** Enough to tell whether work was done. Only the names of untracked files count, since a log may be among them. */
  async state(): Promise<{ head?: string; uncommitted: string[]; edits: string }> {
    const [head, uncommitted, edits] = await Promise.all([
      this.resolve('HEAD'),
      this.uncommitted(),
      this.read(['diff-index', '--patch', '--no-ext-diff', '--no-textconv', 'HEAD', '--']).catch(() => ''),
    ]);
    return { head, uncommitted, edits: digest(edits) };
  }

  contains(path: string): boolean {
    return relative(this.root, resolve(path)).split(sep)[0] !== '..';
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return (await this.read(['merge-base', '--end-of-options', ancestor, commit]).catch(() => '')) === ancestor;
  }

  /**
   * The working tree as a child of HEAD that no ref names; HEAD itself where nothing differs. `asUser` is for a commit
   * that will be kept: it gets the user's name, where git knows one, and the present time.
   */
  async snapshot(subject: string, { asUser = false } = {}): Promise<string> {
    const head = await this.head();
    const [headTree, date] = (await this.read(['rev-list', '-1', '--no-commit-header', '--format=%T %cI', head])).split(
      ' ',
    );
    const tree = await this.workingTree().catch((error: unknown) => {
      throw new UnsendableError(`The working tree cannot be snapshotted: ${messageOf(error)}`);
    });
    if (tree === headTree) return head;
    const commit = (env?: Environment): Promise<string> =>
      this.read(['commit-tree', '--no-gpg-sign', '-p', head, '-m', subject, tree], env);
    // A fixed name and date give the same files the same id, and need no git identity.
    const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
      [`GIT_${role}_NAME`, 'loopgate'],
      [`GIT_${role}_EMAIL`, 'snapshot@loopgate.invalid'],
      [`GIT_${role}_DATE`, date],
    ]);
    const anonymous = (): Promise<string> => commit(Object.fromEntries(identity));
    return asUser ? commit().catch(anonymous) : anonymous();
  }

  private async workingTree(): Promise<string> {
    const scratch = await mkdtemp(join(tmpdir(), 'loopgate-snapshot-'));
    try {
      const env = { GIT_INDEX_FILE: join(scratch, 'index') };
      const index = resolve(this.root, await this.read(['rev-parse', '--git-path', 'index']));
      const written = await stat(index).catch(() => undefined);
      if (written) {
        await copyFile(index, env.GIT_INDEX_FILE);
        // Git trusts the cached state only of files older than the index, so the copy must not look newer.
        await utimes(env.GIT_INDEX_FILE, written.atime, Math.floor(written.mtimeMs / 1000));
      }
      await this.read(['-c', 'core.splitIndex=false', 'add', '--all'], env);
      return await this.read(['-c', 'core.splitIndex=false', 'write-tree'], env);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  /** A git bundle of `commit`, without what can be reached from `known`. */
  async bundle(commit: string, known: readonly string[]): Promise<Buffer> {
    // Git bundles only what a ref names.
    const ref = `refs/loopgate/outgoing/${randomUUID()}`;
    await this.read(['update-ref', ref, commit]);
    try {
      return await git(this.root, this.env, ['bundle', 'create', '--quiet', '-', ref, ...known.map((id) => `^${id}`)]);
    } catch (error) {
      throw new UnsendableError(
        `The commits that the service lacks cannot be sent as a bundle: ${messageOf(error)}. ` +
          'Push them, or take large files out of them.',
      );
    } finally {
      await this.read(['update-ref', '-d', ref]);
    }
  }
}
