import { posix } from 'node:path';
import { nameMatcher } from '../../support/globs.js';
import { namesIn } from '../commands/shell.js';
import { holdsTests, resolveModule } from '../runners/test-files.js';
import type { Layout, ReadText } from '../trees/layout.js';
import { RUNNER_KEYS, scriptsOf, tableOf, textsOf } from '../trees/manifests.js';
import { isInstalled, RUNNER_PACKAGES } from './dependencies.js';
import type { Roles } from './roles.js';

const MAX_FILES = 200;
const MAX_TEXT = 100_000;

const RUNS_TESTS = /\b(node|mocha|tape?|jest|vitest|pytest|NODE_OPTIONS|addopts)\b/;
const HOOK_FLAG =
  /^(-[rpR]|--(require|import|loader|experimental-loader|test-reporter|reporters?|config|file|setupFiles\w*))$/;
const HOOK_SETTING =
  /\b(?:setupFiles\w{0,8}|global(?:Setup|Teardown)|test(?:Environment|Runner|Sequencer|ResultsProcessor)|reporters?|require|preset|pytest_plugins)["']? ?[:=] ?(\[[^\]]{0,2000}\]|(?:\s{1,20}- .{1,200}){1,20}|[^\s,]{1,200})/g;
const NAMED_FOR_TESTS = /(?<![a-z])(tests?|jest|vitest|mocha|pytest|junit)(?![a-z])[^/]*$/;
const SOURCE_FOLDER = /(^|\/)(src|lib|app)\//;
const INTERPRETER = /^(sh|bash|node|tsx|python[\d.]*|ruby|perl)$/;

/**
 * The files that a test command runs as its script, or that its harness hooks into the runner. It takes a file only
 * from such a position, since a source file taken for harness could never be fixed.
 */
export async function calledFiles(layout: Layout, command: string, roles: Roles, read: ReadText): Promise<string[]> {
  const settings = (path: string): boolean => roles.isHarness(path) || posix.basename(path) === 'package.json';
  const queue = new Set(
    [...layout.keys()].filter((path) => settings(path) && !isInstalled(path) && !/snap|__/.test(path)),
  );
  const found = new Set<string>();
  const tests = new Set<string>();
  const lastSteps = new Set<string>();
  const take = (from: string, names: string[], isLastStep = false): void => {
    for (const name of names.map((word) => word.replace(/^(<rootDir>|\$\{?PWD\}?)\//, ''))) {
      const places = [posix.join(posix.dirname(from), name), posix.normalize(name)];
      const python = `${name.replaceAll('.', '/')}.py`;
      const path = places.map((place) => resolveModule(layout, place)).find(Boolean) ?? (layout.has(python) && python);
      if (!path || roles.isManifest(path)) continue;
      found.add(path);
      // A script that was read before it was known as the last step is read again.
      if (isLastStep && !lastSteps.has(path)) queue.delete(path);
      if (isLastStep) lastSteps.add(path);
      queue.add(path);
    }
  };

  take('', hooksIn(command));
  take('', scriptRunBy(command), true);
  let visited = 0;
  for (const path of queue) {
    if (++visited > MAX_FILES) break;
    const text = (await read(layout.get(path))).slice(0, MAX_TEXT);
    // A command that names its tests does not make them harness.
    if (roles.isTest(path) && !roles.isHarness(path) && holdsTests(path, text)) {
      tests.add(path);
      continue;
    }
    if (posix.basename(path) !== 'package.json') {
      take(path, hooksIn(text));
      if (lastSteps.has(path) && path.endsWith('.sh')) take(path, scriptRunBy(text), true);
      continue;
    }
    const manifest = tableOf(text) ?? {};
    const scripts = scriptsOf(text).filter(([name]) => name.includes('test') || namesIn(command).includes(name));
    const calls = scripts.map(([, script]) => script).join('\n');
    const runnerSettings = RUNNER_KEYS.map((key) => manifest[key]);
    take(path, hooksIn(`${calls}\n${JSON.stringify(runnerSettings, null, 1)}`));
    take(path, scriptRunBy(scripts.find(([name]) => name === 'test')?.[1] ?? ''), true);
    for (const folder of localRunners(manifest, `${command} ${calls}`)) found.add(posix.join(path, '..', folder));
  }
  return [...found].filter((path) => path !== '.' && !tests.has(path));
}

function hooksIn(text: string): string[] {
  const flagged = text
    .split(/[\n;&|]/)
    .filter((line) => RUNS_TESTS.test(line))
    .flatMap((line) => namesIn(line).filter((_, index, words) => HOOK_FLAG.test(words[index - 1] ?? '')));
  const set = [...text.matchAll(HOOK_SETTING)].flatMap(([, value = '']) => namesIn(value.replace(/[[\]]/g, ' ')));
  const named = namesIn(text).filter(
    (word) => word.length < 200 && NAMED_FOR_TESTS.test(word) && !SOURCE_FOLDER.test(word),
  );
  return [...flagged, ...set, ...named.filter((word) => /\.\w+$/.test(word) && !/\.(xml|md|txt)$/.test(word))];
}

/** The script of a command's last step, which is the one that runs the tests. */
function scriptRunBy(command: string): string[] {
  const [program = '', script = ''] = (
    command
      .trim()
      .split(/&&|;|\n/)
      .at(-1) ?? ''
  )
    .split(/\s+/)
    .filter((word) => word && !/^\w+=|^exec$/.test(word));
  const run = INTERPRETER.test(program) ? [script] : program.includes('/') ? [program] : [];
  return run.filter((path) => !SOURCE_FOLDER.test(path));
}

/** The folders of runners that the project keeps in its own tree. */
function localRunners(manifest: Record<string, unknown>, calls: string): string[] {
  const isRunner = nameMatcher(RUNNER_PACKAGES);
  return textsOf(manifest.devDependencies)
    .filter(([name, spec]) => /^(file|link):/.test(spec) && (isRunner(name) || namesIn(calls).includes(name)))
    .map(([, spec]) => spec.slice(5).replace(/\/$/, ''));
}
