import { posix } from 'node:path';
import { pathMatcher } from '../support/globs.js';
import { type Layout, pick, type ReadText } from './layout.js';
import { scriptsOf } from './manifests.js';

const INSTALLER_SETTINGS = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'pnpm-workspace.yaml', '.python-version'];
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];

export function wordsOf(command: string): string[] {
  return command.split(/[\s"'`;|&()<>=,]+/).filter(Boolean);
}

/**
 * The files that a shared `setup` is given: `setup_inputs`, and those that its command or an install script names.
 * It sees no others, so its result cannot depend on a file that its cache key leaves out.
 */
export async function setupInputs(
  layout: Layout,
  setup: string,
  globs: readonly string[],
  read: ReadText,
): Promise<Layout> {
  const words = wordsOf(setup);
  const isInput = pathMatcher([...globs, ...INSTALLER_SETTINGS]);
  const scripts = isInput('package.json') ? scriptsOf(await read(layout.get('package.json'))) : [];
  const called = scripts.filter(([name]) => INSTALL_SCRIPTS.includes(name) || words.includes(name));
  const named = new Set([...words, ...called.flatMap(([, script]) => wordsOf(script))].map(posix.normalize));
  return pick(layout, (path) => isInput(path) || named.has(path));
}
