import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'loopgate-test-')));
process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
// Keeps default stores, and checkouts that are made with no sandbox, out of the developer's home folder.
process.env.XDG_STATE_HOME = join(root, 'state');
process.env.XDG_CACHE_HOME = join(root, 'cache');
// Keeps `run` from asking this machine to stay awake.
process.env.DBUS_SYSTEM_BUS_ADDRESS = `unix:path=${join(root, 'no-bus')}`;

/** An environment in which git ignores the developer's own settings. */
export const gitEnv = {
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

/** A new folder holding `files`. It is removed when the process ends. */
export function tempDir(files = {}) {
  const dir = mkdtempSync(join(root, 'dir-'));
  putFiles(dir, files);
  return dir;
}

/** Writes each path's content; null deletes the path. */
export function putFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(dir, path);
    if (content === null) {
      rmSync(target, { recursive: true });
    } else {
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, content);
    }
  }
}

export class TestRepo {
  /** With `files`, a repository on `main` whose first commit, `base`, holds them. */
  constructor(files, dir = tempDir()) {
    this.dir = dir;
    this.git('init', '--quiet', '--initial-branch=main');
    if (files) this.base = this.commit('Start the project', files);
  }

  git(...args) {
    const options = { cwd: this.dir, env: { ...process.env, ...gitEnv }, encoding: 'utf8', stdio: 'pipe' };
    return execFileSync('git', args, options).trim();
  }

  commit(message, files = {}) {
    putFiles(this.dir, files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--allow-empty-message', '--message', message);
    return this.git('rev-parse', 'HEAD');
  }
}
