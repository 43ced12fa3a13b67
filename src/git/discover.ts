import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export interface FoundRepo {
  /** The top of the checkout, or the bare repository itself. */
  top: string;
  gitDir: string;
  /** The git folder that all of the repository's worktrees share. */
  commonDir: string;
}

/**
 * The repository that holds a folder, by the layout in gitrepository-layout(5). git's own search refuses another
 * user's repository, and takes `-c safe.directory` only from 2.38 on.
 */
export function discoverRepo(folder: string): FoundRepo | undefined {
  if (!existsSync(folder)) return undefined;
  for (let top = realpathSync.native(folder); ; top = dirname(top)) {
    const dotGit = join(top, '.git');
    if (statSync(dotGit, { throwIfNoEntry: false })?.isFile()) return repoAt(top, pathIn(dotGit));
    const found = repoAt(top, dotGit) ?? repoAt(top, top);
    if (found || dirname(top) === top) return found;
  }
}

/** The tops of all of a repository's checkouts. */
export function worktreesOf({ commonDir, top }: FoundRepo): string[] {
  const linked = join(commonDir, 'worktrees');
  const links = existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name, 'gitdir')) : [];
  const linkedTops = links.filter(existsSync).map((link) => dirname(pathIn(link)));
  const candidates = [top, commonDir, dirname(commonDir), ...linkedTops];
  const own = candidates.map(discoverRepo).filter((found) => found?.commonDir === commonDir);
  return [...new Set(own.flatMap((found) => found?.top ?? []))];
}

function repoAt(top: string, gitDir: string): FoundRepo | undefined {
  if (!existsSync(join(gitDir, 'HEAD'))) return undefined;
  const link = join(gitDir, 'commondir');
  const commonDir = existsSync(link) ? pathIn(link) : gitDir;
  if (!existsSync(join(commonDir, 'objects')) || !existsSync(join(commonDir, 'refs'))) return undefined;
  return { top, gitDir: realpathSync.native(gitDir), commonDir: realpathSync.native(commonDir) };
}

/** The path that one of git's link files holds. */
function pathIn(file: string): string {
  const written = readFileSync(file, 'utf8').replace(/^gitdir: /, '');
  return resolve(dirname(file), written.replace(/[\r\n]+$/, ''));
}
