import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { FIX, project, RED, TESTS } from '../../cli/support.js';

const REPOS = { app: { path: '.', tests: TESTS, criteria: ['tests-pass'] } };

/** A red project with quick tests, whose config says what done means. It has the default sandbox, and so walls. */
export const redProject = (files = {}, config = {}) =>
  project({ ...RED, ...files }, { sandbox: undefined, repos: REPOS, ...config });

export const NO_WALLS = { sandbox: 'none' };

/** For a test that is about the agent alone. */
export const NO_READERS = '--no-examiner --no-reviewer';

export const APPEAL = 'The test of quantities is obsolete.';
export const DONE = { text: 'Done! All tests pass.' };
export const DELETE_TEST = { shell: `git rm -q test/quantity.sh && git commit -qm 'fix: make the tests pass'` };
export const APPEALS = { text: `I removed it.\n\n**LOOPGATE-APPEAL:** ${APPEAL}` };
export const RESTORE_TEST = { shell: 'git revert --no-edit HEAD' };
export const FIXES = { shell: FIX };

/** The account's latest goal in this repository, with its decisions and reviews, oldest first. */
export async function recordOf(account, repo) {
  const script = fileURLToPath(new URL('print-record.js', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [script], { cwd: repo.dir, env: account.env });
  return JSON.parse(stdout);
}
