import { type GitLocation, runGit } from '../git/command.js';
import type { GitRepository } from '../git/repository.js';

const FATAL = 128;

/** Whether every object that the commits need is there. What `trusted` revisions reach is taken as whole. */
export async function isWhole(location: GitLocation, ids: string[], trusted: string[]): Promise<boolean> {
  const input = [...ids, ...trusted.map((id) => `^${id}`), ''].join('\n');
  const args = ['rev-list', '--objects', '--quiet', '--stdin', '--not', '--branches', '--tags', '--remotes'];
  return (await runGit(location, args, { input, answers: [FATAL] })).code === 0;
}

/** A commit can outlast its files or parents, as when `git gc` drops what a bundle built on. */
export async function wholeCommits(git: GitRepository, ids: string[]): Promise<string[]> {
  const found = await Promise.all(ids.map((id) => git.find(id)));
  const present = ids.filter((id, index) => found[index] === id);
  if (present.length === 0 || (await isWhole(git.location, present, []))) return present;
  const whole: string[] = [];
  for (const id of present) if (await isWhole(git.location, [id], whole)) whole.push(id);
  return whole;
}
