import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { shellLine } from '../output.js';
import { type Project, REPORT, type Recipe } from './project.js';

const PYTEST = `-m pytest --junitxml=${REPORT}`;

/** pytest runs unittest's tests too. */
export async function pythonRecipe(project: Project): Promise<Recipe | undefined> {
  const signs = /(^|\/)(test_[^/]*|[^/]*_test|tests|conftest)\.py$|^(pytest\.ini|pyproject\.toml|setup\.py)$/;
  if (project.matching(signs).length === 0) return undefined;
  const hasSourceFolder = project.matching(/^src\/.*\.py$/).length > 0;
  const { python = '.venv/bin/python', ...install } = await installation(project);
  const tests = { ...install, command: `${python} ${PYTEST}`, junit: REPORT };
  return { runner: 'pytest', tests: hasSourceFolder ? { ...tests, env: { PYTHONPATH: 'src' } } : tests };
}

async function installation(project: Project): Promise<{ setup?: string; setup_inputs?: string[]; python?: string }> {
  if (project.has('uv.lock')) {
    const setup = 'uv sync --frozen --all-extras --no-install-project && uv pip install pytest';
    return { setup, setup_inputs: ['pyproject.toml', 'uv.lock'] };
  }
  if (project.has('poetry.lock')) {
    const setup = 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-root';
    return { setup, setup_inputs: ['pyproject.toml', 'poetry.lock'] };
  }
  // Where the user runs pytest from this Python already, its packages are kept and only missing ones are fetched.
  const isEquipped = await hasPytest(project);
  const venv = `python3 -m venv ${isEquipped ? '--system-site-packages ' : ''}.venv`;
  const pip = `${venv} && .venv/bin/python -m pip install pytest`;
  const lists = project.matching(/^(requirements([-_](dev|tests?))?|(dev|test)[-_]requirements)\.txt$/);
  const listed = shellLine(lists.flatMap((file) => ['-r', file]));
  const manifests = await Promise.all(['pyproject.toml', 'setup.cfg', 'setup.py'].map((file) => project.text(file)));
  const declared = manifests.join('\n');
  if (/^dependencies *= *\[(?! *\])|optional-dependencies|install_requires|extras_require/m.test(declared)) {
    const extras = ['test', 'tests', 'testing', 'dev'].filter((name) =>
      new RegExp(`\\b${name}['"]? *[=:]`).test(declared),
    );
    const target = extras.length > 0 ? `'.[${extras.join()}]'` : '.';
    return { setup: `${pip} -e ${target} ${listed}`.trim() };
  }
  if (listed) return { setup: `${pip} ${listed}`, setup_inputs: ['*requirements*'] };
  return isEquipped ? { python: 'python3' } : { setup: pip, setup_inputs: ['*requirements*'] };
}

// The sandbox shows neither the user's own site-packages nor an environment inside the checkout.
async function hasPytest({ root }: Project): Promise<boolean> {
  const found = await promisify(execFile)('python3', ['-I', '-c', 'import pytest; print(pytest.__file__)']).catch(
    () => {},
  );
  return found !== undefined && !found.stdout.startsWith(`${root}/`);
}
