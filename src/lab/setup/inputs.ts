import { posix } from 'node:path';
import { wordsOf } from '../../project/commands/words.js';
import { foldersAbove, type Layout, pick, type ReadText } from '../../project/trees/layout.js';
import { scriptsOf } from '../../project/trees/manifests.js';
import { gitignoreMatcher } from '../../support/globs.js';

const INSTALLER_SETTINGS = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'pnpm-workspace.yaml', '.python-version'];
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];

/**
 * The files that a shared `setup` is given: `setup_inputs`, and those that its command or package.json names for it.
 * It sees no others, so its result cannot depend on a file that its cache key leaves out.
 */
export async function setupInputs(
  layout: Layout,
  setup: string,
  globs: readonly string[],
  read: ReadText,
): Promise<Layout> {
  const words = wordsOf(setup);
  const isInput = gitignoreMatcher([...INSTALLER_SETTINGS, ...globs]);
  const manifest = isInput('package.json') ? await read(layout.get('package.json')) : '';
  const called = scriptsOf(manifest).filter(([name]) => INSTALL_SCRIPTS.includes(name) || words.includes(name));
  const localPackages = [...manifest.matchAll(/"(?:file|link):([^"]{1,1000})"/g)].map(([, path = '']) => path);
  const names = [...words, ...called.flatMap(([, script]) => wordsOf(script)), ...localPackages];
  const named = new Set(names.map((name) => posix.normalize(name).replace(/\/\*?$/, '')));
  return pick(layout, (path) => isInput(path) || [path, ...foldersAbove(path)].some((place) => named.has(place)));
}
