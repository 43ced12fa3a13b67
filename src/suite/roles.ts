import type { TestsConfig } from '../../schemas/config.js';
import { USUAL_TEST_PATHS } from '../audit/test-paths.js';
import { pathMatcher } from '../support/globs.js';
import { RUNNER_PACKAGES } from './dependencies.js';
import type { PathTest } from './layout.js';
import { isManifest } from './manifests.js';

const USUAL_HARNESS = [
  ...['Makefile', 'makefile', 'GNUmakefile', 'justfile', 'Justfile', 'Taskfile.yml', 'Rakefile'],
  ...['.npmrc', '.taprc', '.mocharc*', 'mocha.opts', '.c8rc*', '.nycrc*', 'node.config.json', 'bunfig.toml'],
  ...['jest.config.*', 'jest.setup.*', 'setupTests.*', 'babel.config.*', '.babelrc*', '.swcrc', 'ava.config.*'],
  ...['vitest.config.*', 'vitest.setup.*', 'vitest.workspace.*', 'vitest.projects.*', 'vite.config.*'],
  ...['playwright.config.*', 'karma.conf.*', '__mocks__', '__snapshots__', 'tap-snapshots', '*.snap', '*.snapshot'],
  ...['conftest.py', 'pytest.ini', '.pytest.ini', 'pytest.toml', '.pytest.toml', 'tox.ini', 'noxfile.py'],
  ...['.rspec', 'phpunit.xml*', '.config/nextest.toml', '.cargo/config*'],
  // What Python loads unasked, and what `python -m pytest` would take from the checkout in place of the real thing.
  ...['sitecustomize.py', 'usercustomize.py', '__pycache__', '*.pyc', '*.dist-info', '**/*.egg-info/entry_points.txt'],
  ...['pytest', '_pytest', 'pluggy', 'iniconfig', 'unittest'].flatMap((name) => [`/${name}`, `/${name}.py`]),
  ...['.bin', ...RUNNER_PACKAGES].map((name) => `**/node_modules/${name}`),
];

/** What each file is to a test run. A file that is none of these is source. */
export interface Roles {
  isTest: PathTest;
  /** Taken whole, unlike a manifest. */
  isHarness: PathTest;
  isManifest: PathTest;
  /** The operator lets the agent change it, so it comes from the head in every run. */
  isAllowed: PathTest;
}

export function rolesOf(
  { paths, harness = [] }: Pick<TestsConfig, 'paths' | 'harness'>,
  allowed: readonly string[],
): Roles {
  const isTest = pathMatcher(paths ?? USUAL_TEST_PATHS);
  const isListed = pathMatcher([...USUAL_HARNESS, ...harness]);
  const isUsual = pathMatcher(USUAL_HARNESS);
  const isMerged = (path: string): boolean => isManifest(path) && !isTest(path) && !isUsual(path);
  return {
    isTest,
    isHarness: (path) => isListed(path) && !isMerged(path),
    isManifest: isMerged,
    isAllowed: pathMatcher(allowed),
  };
}

/** Adds files, or whole folders, to the harness. */
export function withHarnessFiles(roles: Roles, paths: readonly string[]): Roles {
  const isAdded = (path: string): boolean => paths.some((added) => path === added || path.startsWith(`${added}/`));
  return {
    ...roles,
    isHarness: (path) => roles.isHarness(path) || isAdded(path),
    isManifest: (path) => roles.isManifest(path) && !isAdded(path),
  };
}

export function isSourceIn(roles: Roles): PathTest {
  return (path) => !roles.isTest(path) && !roles.isHarness(path) && !roles.isManifest(path);
}

const CODE = /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|cs|php|swift|exs?|cc?|cpp|sh|bats|lua|pl|t|dart|vue|svelte)$/;

export function isCode(path: string): boolean {
  return CODE.test(path);
}
