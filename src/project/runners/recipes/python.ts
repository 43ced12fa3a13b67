import { parse as parseToml } from 'smol-toml';
import { messageOf, SetupError } from '../../../support/errors.js';
import { shellLine } from '../../../support/shell.js';
import { isRecord } from '../../../validation/explain.js';
import { valueAt } from '../../trees/manifests.js';
import type { Project } from '../../trees/project.js';
import type { Machine, Setup } from './recipe.js';

/** How a Python project's packages are installed, and the interpreter that then has them. */
export interface PythonSetup extends Setup {
  python: string;
}

const VENV_PYTHON = '.venv/bin/python';
const FOR_TESTS = /^(tests?|testing|dev)$/;
const REQUIREMENTS = /^(requirements([-_](dev|tests?))?|(dev|test)[-_]requirements|requirements\/(dev|tests?))\.txt$/;
const READS_METADATA = /importlib[._]metadata|from importlib import .*metadata|pkg_resources|\b_version\b/;
const MAX_READ_FILES = 2000;

export async function pythonSetup(project: Project, machine: Machine): Promise<PythonSetup> {
  const text = await project.text('pyproject.toml');
  const manifest = manifestOf(text);
  const isUv = project.has('uv.lock') || (valueAt(manifest, ['tool', 'uv']) && (await machine.hasProgram('uv')));
  const isPoetry = project.has('poetry.lock') || valueAt(manifest, ['tool', 'poetry']);
  const install = isUv ? withUv : isPoetry ? withPoetry : withPip;
  const setup = await install(project, manifest, machine);
  const env = {
    ...(project.matching(/^src\/.*\.py$/).length > 0 && { PYTHONPATH: 'src' }),
    // A checkout has no .git to take a version from.
    ...(/setuptools[-_]scm|hatch-vcs/.test(text) && { SETUPTOOLS_SCM_PRETEND_VERSION: '0.0.0' }),
  };
  return { python: VENV_PYTHON, ...setup, ...(Object.keys(env).length > 0 && { env }) };
}

function manifestOf(text: string): unknown {
  try {
    return parseToml(text);
  } catch (error) {
    throw new SetupError(`pyproject.toml is not valid TOML: ${messageOf(error).split('\n', 1)[0]}`);
  }
}

function keysAt(manifest: unknown, ...key: string[]): string[] {
  const table = valueAt(manifest, key);
  return isRecord(table) ? Object.keys(table) : [];
}

/** Installing the project itself takes its source, so the setup is then made for each tree. */
async function needsInstalling(project: Project, manifest: unknown): Promise<boolean> {
  const keys = [
    'project/scripts',
    'project/entry-points',
    'tool/poetry/scripts',
    'tool/poetry/plugins',
    'tool/uv/workspace',
  ];
  if (keys.some((key) => valueAt(manifest, key.split('/'))) || project.matching(/\.(pyx|c|rs)$/).length > 0)
    return true;
  if (/"(path|editable)":/.test(JSON.stringify(valueAt(manifest, ['tool', 'uv', 'sources']) ?? ''))) return true;
  for (const path of project.matching(/^(?!docs?\/).*\.py$/).slice(0, MAX_READ_FILES)) {
    if (READS_METADATA.test(await project.text(path))) return true;
  }
  return false;
}

async function withUv(project: Project, manifest: unknown): Promise<Setup> {
  const wanted = [
    ...keysAt(manifest, 'dependency-groups')
      .filter((name) => FOR_TESTS.test(name))
      .map((name) => `--group ${shellLine([name])}`),
    ...keysAt(manifest, 'project', 'optional-dependencies').map((name) => `--extra ${shellLine([name])}`),
  ];
  const conflicts = [valueAt(manifest, ['tool', 'uv', 'conflicts'])].flat().filter(Array.isArray);
  const rivals = conflicts.map((set) =>
    set
      .filter(isRecord)
      .map(({ extra, group }) =>
        extra ? `--extra ${shellLine([String(extra)])}` : `--group ${shellLine([String(group)])}`,
      ),
  );
  const chosen: string[] = [];
  for (const flag of wanted) {
    if (!rivals.some((set) => set.includes(flag) && set.some((rival) => chosen.includes(rival)))) chosen.push(flag);
  }
  const isInstalled = await needsInstalling(project, manifest);
  const flags = [project.has('uv.lock') && '--frozen', ...chosen, !isInstalled && '--no-install-project'];
  const setup = `${['uv sync', ...flags].filter(Boolean).join(' ')} && uv pip install pytest`;
  return isInstalled ? { setup } : { setup, setup_inputs: ['pyproject.toml', 'uv.lock', 'uv.toml'] };
}

async function withPoetry(project: Project, manifest: unknown): Promise<Setup> {
  const groups = [...keysAt(manifest, 'tool', 'poetry', 'group'), ...keysAt(manifest, 'dependency-groups')];
  const optional = groups.filter(
    (name) => FOR_TESTS.test(name) && valueAt(manifest, ['tool', 'poetry', 'group', name, 'optional']),
  );
  const isPackage = valueAt(manifest, ['tool', 'poetry', 'package-mode']) !== false;
  const isInstalled = isPackage && (await needsInstalling(project, manifest));
  const flags = ['--all-extras', ...optional.map((name) => `--with ${name}`), ...(isInstalled ? [] : ['--no-root'])];
  const hasPytest = /\bpytest\b/.test((await project.text('pyproject.toml')).replace(/^\[tool\.pytest.*/gm, ''));
  const steps = [
    `POETRY_VIRTUALENVS_IN_PROJECT=true poetry install ${flags.join(' ')}`,
    ...(hasPytest ? [] : [`${VENV_PYTHON} -m pip install pytest`]),
  ];
  return {
    setup: steps.join(' && '),
    ...(!isInstalled && { setup_inputs: ['pyproject.toml', 'poetry.lock', 'poetry.toml'] }),
  };
}

async function withPip(project: Project, manifest: unknown, machine: Machine): Promise<Partial<PythonSetup>> {
  // Where the user runs pytest from this Python already, its packages are kept and only missing ones are fetched.
  const isEquipped = await machine.hasPytest();
  const groups = keysAt(manifest, 'dependency-groups').filter((name) => FOR_TESTS.test(name));
  const lists = project.matching(REQUIREMENTS);
  const install = (...more: string[]): string =>
    [
      `python3 -m venv ${isEquipped ? '--system-site-packages ' : ''}.venv`,
      // The first pip that reads dependency groups.
      ...(groups.length > 0 ? [`${VENV_PYTHON} -m pip install 'pip>=25.1'`] : []),
      `${VENV_PYTHON} -m pip install ${shellLine(['pytest', ...more, ...groups.flatMap((name) => ['--group', name]), ...lists.flatMap((file) => ['-r', file])])}`,
    ].join(' && ');

  const declared = (
    await Promise.all(['pyproject.toml', 'setup.cfg', 'setup.py'].map((file) => project.text(file)))
  ).join('\n');
  const hasDependencies = /^dependencies *= *\[(?! *\])|optional-dependencies|install_requires|extras_require/m.test(
    declared,
  );
  const isPackage = /^\[(project|metadata)\]|\bsetup\(/m.test(declared);
  if (hasDependencies || (isPackage && (await needsInstalling(project, manifest)))) {
    const isExtra = (name: string): boolean =>
      valueAt(manifest, ['project'])
        ? keysAt(manifest, 'project', 'optional-dependencies').includes(name)
        : new RegExp(`\\b${name}['"]? *[=:]`).test(declared);
    const extras = ['test', 'tests', 'testing', 'dev'].filter(isExtra);
    return { setup: install('-e', extras.length > 0 ? `.[${extras.join()}]` : '.') };
  }
  if (isEquipped && groups.length + lists.length === 0) return { python: 'python3' };
  return { setup: install(), setup_inputs: ['*requirements*', ...(groups.length > 0 ? ['pyproject.toml'] : [])] };
}
