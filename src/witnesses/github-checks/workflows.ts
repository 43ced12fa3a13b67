import { parseDocument } from 'yaml';
import type { GitRepository } from '../../git/repository.js';
import { entryAt } from '../../git/trees.js';
import { eventsOf } from '../../project/checks/workflows.js';

const MAX_FILES = 100;
const MAX_BYTES = 256 * 1024;

/** Whether a commit has a workflow that a push to a branch, or a pull request, would start. */
export async function hasWorkflowForCommits(git: GitRepository, commit: string): Promise<boolean> {
  const folder = await entryAt(git, (await git.commit(commit)).tree, '.github/workflows');
  if (folder?.kind !== 'folder') return false;
  const files = [...(await git.tree(folder.id)).values()].filter(
    ({ path, kind }) => /\.ya?ml$/.test(path) && kind !== 'folder' && kind !== 'submodule',
  );
  for (const { id } of files.slice(0, MAX_FILES)) {
    const text = (await git.blob(id, MAX_BYTES))?.toString();
    if (text === undefined || startsOnCommits(text)) return true;
  }
  return files.length > MAX_FILES;
}

function startsOnCommits(workflow: string): boolean {
  let on: unknown;
  try {
    const document = parseDocument(workflow, { logLevel: 'error' });
    if (document.errors.length > 0) return true;
    on = document.toJS()?.on;
  } catch {
    // One that cannot be read may well be the tests'.
    return true;
  }
  return eventsOf(on).some((event) => event === 'push' || event === 'pull_request');
}
