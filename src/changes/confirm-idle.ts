import type { GitRepository } from '../git/repository.js';
import { grammarOf, MAX_PARSED_CHARACTERS } from '../project/syntax/parse.js';
import { tokensOf } from '../project/syntax/tokens.js';

/** Whether a change that reads as comments or blank space is so. It is, unless the file's grammar shows otherwise. */
export async function confirmIdle(git: GitRepository, path: string, ...blobs: [string, string]): Promise<boolean> {
  if (!grammarOf(path)) return true;
  const versions: (string | undefined)[] = [];
  for (const id of blobs) {
    const bytes = await git.blob(id, MAX_PARSED_CHARACTERS);
    versions.push(bytes && (await tokensOf(path, new TextDecoder().decode(bytes))));
  }
  return versions.includes(undefined) || versions[0] === versions[1];
}
