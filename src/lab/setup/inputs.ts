import { posix } from 'node:path';
import { namesIn } from '../../project/commands/shell.js';
import { trace } from '../../project/commands/trace.js';
import { foldersAbove, type Layout, type PathTest, pick, type ReadText } from '../../project/trees/layout.js';
import { Project } from '../../project/trees/project.js';
import { gitignoreMatcher } from '../../support/globs.js';

const INSTALLER_SETTINGS = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'pnpm-workspace.yaml', '.python-version'];

export function inputMatcher(globs: readonly string[]): PathTest {
  return gitignoreMatcher([...INSTALLER_SETTINGS, ...globs]);
}

/**
 * The files that a shared `setup` is given: `setup_inputs`, and those that its steps or package.json name for it.
 * It sees no others, so its result cannot depend on a file that its cache key leaves out.
 */
export async function setupInputs(layout: Layout, setup: string, isInput: PathTest, read: ReadText): Promise<Layout> {
  const manifest = isInput('package.json') ? await read(layout.get('package.json')) : '';
  const localPackages = [...manifest.matchAll(/"(?:file|link):([^"]{1,1000})"/g)].map(([, path = '']) => path);
  const steps = await trace(setup, Project.of(layout, read));
  const names = steps.flatMap(({ text, words, folder, source, script = '', makefiles = [] }) => [
    ...[script, source.file ?? '', ...makefiles],
    ...namesIn(`${text} ${words.join(' ')}`).map((name) => posix.join(folder, name)),
  ]);
  const named = new Set([...names, ...localPackages].map((name) => posix.normalize(name).replace(/\/\*?$/, '')));
  return pick(layout, (path) => isInput(path) || [path, ...foldersAbove(path)].some((place) => named.has(place)));
}
