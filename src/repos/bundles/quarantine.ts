import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GitCommandError, runGit } from '../../git/command.js';
import { isDiskFull } from '../../support/errors.js';
import { withScratchRepo } from '../bare.js';
import { isWhole } from '../whole.js';
import { type Bundle, badBundle } from './format.js';
import { checkPackLimits } from './pack-limits.js';

export interface VerifiedPack {
  heads: string[];
  /** The path of the pack and of its index, less `.pack` and `.idx`. */
  stem: string;
}

const CANNOT_WRITE = /Read-only file system|Permission denied|Input\/output/;

/**
 * Verifies a bundle in a scratch repository under `folder`, which can read `objectDirs` and which nothing else reads.
 * Whatever `admit` does not move out of it is gone afterwards.
 */
export async function inQuarantine<T>(
  bundle: Bundle,
  folder: string,
  objectDirs: string[],
  admit: (pack: VerifiedPack) => Promise<T>,
): Promise<T> {
  await checkPackLimits(bundle);
  return withScratchRepo(folder, bundle.format, async (gitDir) => {
    const alternates = objectDirs.map((path) => `${JSON.stringify(path)}\n`);
    await writeFile(join(gitDir, 'objects', 'info', 'alternates'), alternates.join(''));
    const name = await indexPack(gitDir, bundle.pack);
    const heads = await headsOf(gitDir, bundle.tips);
    if (!(await isWhole({ gitDir }, heads, bundle.prerequisites)))
      throw badBundle('lacks objects that its commits need');
    return admit({ heads, stem: join(gitDir, 'objects', 'pack', `pack-${name}`) });
  });
}

async function indexPack(gitDir: string, input: Buffer): Promise<string> {
  try {
    const args = ['index-pack', '--stdin', '--fix-thin', '--strict', '--threads=1'];
    return (await runGit({ gitDir }, args, { input })).stdout.replace(/^pack\t/, '').trim();
  } catch (error) {
    const said = error instanceof GitCommandError && error.said;
    // A fault of this machine is not held against the bundle.
    if (!said || isDiskFull(error) || CANNOT_WRITE.test(said)) throw error;
    throw badBundle(`did not pass git's checks: ${said}`);
  }
}

async function headsOf(gitDir: string, tips: string[]): Promise<string[]> {
  const input = tips.map((id) => `${id}^{commit}\n`).join('');
  const { stdout } = await runGit({ gitDir }, ['cat-file', '--batch-check=%(objectname)'], { input });
  const heads = stdout.trim().split('\n');
  if (heads.some((line) => line.includes(' ')))
    throw badBundle('has a head that is not a commit, or that it does not hold');
  return [...new Set(heads)];
}
