import { access } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from '../support/text.js';
import { ObjectBatch } from './batch.js';
import { GitError, type GitLocation } from './command.js';
import { type Commit, isGenuine, parseCommit, parseTree, type TreeEntry } from './objects.js';

const MAX_COMMIT_OR_TREE_BYTES = 32 * 1024 * 1024;

// A name or id with ~ and ^ steps. Left out: options, ranges, reflogs, index look-ups and message searches.
const PLAIN_REVISION = /^(?!-)(?!.*(\.\.|@\{|\^\{))[^\p{Cc}\s:?*[\\]{1,1000}$/u;

export class UnknownRevisionError extends GitError {}

/** Read-only access to an untrusted repository. Every object is checked against its id. */
export class GitRepository {
  private readonly batch: ObjectBatch;

  constructor(readonly location: GitLocation) {
    this.batch = new ObjectBatch(location);
  }

  /** The full id of the commit that a revision names, or undefined where there is none. */
  async find(revision: string): Promise<string | undefined> {
    const plain = revision.replace(/\^\{(commit)?\}$/, '');
    if (!PLAIN_REVISION.test(plain)) {
      throw new UnknownRevisionError(`${quote(revision)} is not a branch, tag or commit id (with any ~ and ^ steps).`);
    }
    return (await this.batch.ask('info', `${plain}^{commit}`))?.id;
  }

  async resolve(revision: string): Promise<string> {
    const id = await this.find(revision);
    if (id) return id;
    throw new UnknownRevisionError(
      revision === 'HEAD'
        ? 'HEAD names no commit: the repository has none yet, or is gone.'
        : `The repository has no commit named ${quote(revision)}.`,
    );
  }

  async commit(id: string): Promise<Commit> {
    return parseCommit(id, await this.read(id, 'commit', MAX_COMMIT_OR_TREE_BYTES));
  }

  async tree(id: string): Promise<Map<string, TreeEntry>> {
    return parseTree(id, await this.read(id, 'tree', MAX_COMMIT_OR_TREE_BYTES));
  }

  /** A file's bytes, or undefined where it has more than `limit`. */
  async blob(id: string, limit: number): Promise<Buffer | undefined> {
    const info = await this.batch.ask('info', id);
    return info && info.size > limit ? undefined : this.read(id, 'blob', limit);
  }

  /** False where git cannot run, or the repository is gone. */
  async answers(): Promise<boolean> {
    const checks = [access(join(this.location.gitDir, 'HEAD')), this.batch.ask('info', 'HEAD')];
    return (await Promise.allSettled(checks)).every(({ status }) => status === 'fulfilled');
  }

  /** Ends the git process. A later read starts another. */
  close(): void {
    this.batch.close();
  }

  private async read(id: string, type: string, limit: number): Promise<Buffer> {
    const object = await this.batch.ask('contents', id, limit);
    if (!object) {
      throw new GitError(
        `The repository lacks the ${type} ${id}. If it is a shallow or partial clone, fetch the rest (git fetch --unshallow).`,
      );
    }
    if (object.type !== type || !isGenuine(object)) {
      throw new GitError(`The ${type} ${id} does not match its id: the repository is damaged or was tampered with.`);
    }
    return object.content;
  }
}
