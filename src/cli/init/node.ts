import type { TestsConfig } from '../../../schemas/config.js';
import { messageOf, SetupError } from '../../support/errors.js';
import { type Project, REPORT, type Recipe } from './project.js';

interface Manifest {
  scripts?: Record<string, string>;
  dependencies?: object;
  devDependencies?: object;
  workspaces?: unknown;
}

const INSTALLS: [lockfile: string, command: string][] = [
  ['package-lock.json', 'npm ci'],
  ['npm-shrinkwrap.json', 'npm ci'],
  ['pnpm-lock.yaml', 'pnpm install --frozen-lockfile'],
  ['yarn.lock', 'yarn install --frozen-lockfile'],
  ['bun.lock', 'bun install --frozen-lockfile'],
];

const REPORT_FLAGS = {
  vitest: `--run --reporter=junit --outputFile=${REPORT}`,
  jest: '--ci --reporters=default --reporters=jest-junit',
  mocha: `--reporter xunit --reporter-option output=${REPORT}`,
  tap: `--disable-coverage --allow-empty-coverage --reporter=junit --reporter-file=${REPORT}`,
};
type Runner = keyof typeof REPORT_FLAGS;
// Only the spec reporter tells why a file did not load.
const NODE_FLAGS = `--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=${REPORT}`;
const NODE_TEST = /(?<=^|\s)--test(?=\s|$)/;

export async function nodeRecipe(project: Project): Promise<Recipe | undefined> {
  const hasTests = project.matching(/(^|\/)test\/.*\.[cm]?js$|[._-]test\.[cm]?js$/).length > 0;
  const bare = { command: `node --test ${NODE_FLAGS}`, junit: REPORT };
  if (!project.has('package.json')) return hasTests ? { runner: 'node --test', tests: bare } : undefined;

  const manifest = await readManifest(project);
  const script = String(manifest.scripts?.test ?? '');
  const libraries = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
  const install = installation(project, manifest, libraries);
  if (NODE_TEST.test(script)) {
    return { runner: 'node --test', tests: { ...install, command: withNodeReporter(script), junit: REPORT } };
  }
  if (/^bun test\b/.test(script)) {
    const command = `${script} --reporter=junit --reporter-outfile=${REPORT}`;
    return { runner: 'bun test', tests: { ...install, command, junit: REPORT } };
  }

  const runners = Object.keys(REPORT_FLAGS) as Runner[];
  const names = (command = ''): Runner | undefined => runners.find((name) => command.split(/\s+/).includes(name));
  const runner = names(script) ?? runners.find((name) => libraries.includes(name));
  if (!runner) return hasTests ? { runner: 'node --test', tests: { ...install, ...bare } } : undefined;
  // Flags after `npm test --` reach only the script's last command.
  const start = names(script.split(/[;&|]/).at(-1)) ? 'npm test --' : `npx ${runner}`;
  const tests = { ...install, command: `${start} ${REPORT_FLAGS[runner]}`, junit: REPORT };
  return { runner, tests: runner === 'jest' ? forJest(tests, libraries) : tests };
}

async function readManifest(project: Project): Promise<Manifest> {
  try {
    return { ...JSON.parse(await project.text('package.json')) };
  } catch (error) {
    throw new SetupError(`package.json is not valid JSON: ${messageOf(error)}`);
  }
}

function installation(project: Project, manifest: Manifest, libraries: string[]): Partial<TestsConfig> {
  const [lockfile, setup = 'npm install --no-audit'] = INSTALLS.find(([file]) => project.has(file)) ?? [];
  const readsSource =
    manifest.workspaces ||
    project.has('pnpm-workspace.yaml') ||
    ['preinstall', 'install', 'postinstall', 'prepare'].some((name) => manifest.scripts?.[name]);
  if (!lockfile && libraries.length === 0 && !readsSource) return {};
  if (readsSource) return { setup };
  const settings = project.matching(/^\.(npmrc|yarnrc(\.yml)?)$/);
  return { setup, setup_inputs: ['package.json', ...(lockfile ? [lockfile] : []), ...settings] };
}

// Node takes a flag that follows a file name for another file, so these cannot be added at the script's end.
function withNodeReporter(script: string): string {
  if (!script.includes('--test-reporter')) return `NODE_OPTIONS="${NODE_FLAGS}" npm test`;
  const plain = script.replace(/ --test-reporter(-destination)?[= ]\S+/g, '');
  return `PATH="$PWD/node_modules/.bin:$PATH"; ${plain.replace(NODE_TEST, `--test ${NODE_FLAGS}`)}`;
}

// Jest writes no JUnit XML by itself. A reporter that the project lacks is installed outside it.
function forJest(tests: TestsConfig, libraries: string[]): TestsConfig {
  if (libraries.includes('jest-junit')) return tests;
  return {
    ...tests,
    setup: [tests.setup, 'npm install --no-audit --prefix "$HOME/reporter" jest-junit'].filter(Boolean).join(' && '),
    command: tests.command.replace('jest-junit', '"$HOME/reporter/node_modules/jest-junit"'),
  };
}
