import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { stringify as toml } from 'smol-toml';
import t from 'tap';
import { findRecipes } from '#src/project/runners/recipes/index.js';
import { Project } from '#src/project/trees/project.js';
import { assertVerdict, claim, withBubblewrap } from '../../support/claims.js';
import { needs } from '../../support/needs.js';
import { tempDir } from '../../support/repo.js';

const PROGRAMS = process.env.RUNNER_PROGRAMS ?? join(homedir(), '.cache/loopgate-runner-programs');
// tap writes to a test's options, so each test gets its own.
const withPrograms = () => ({
  ...withBubblewrap,
  ...needs('what .ci/install-runners installs', existsSync(join(PROGRAMS, 'installed'))),
});
const pathWith = (folder) => `${join(PROGRAMS, folder)}:${process.env.PATH}`;
// Corepack would fetch its own copy of a package manager.
const machine = { hasProgram: async (name) => name !== 'corepack', hasPytest: async () => false };

/** The files, with the lock file that the real program makes of them. */
async function locked(files, env, lockfile, command) {
  const cwd = tempDir(files);
  await promisify(execFile)('sh', ['-c', command], { cwd, env: { ...env, HOME: tempDir() } });
  return { ...files, [lockfile]: readFileSync(join(cwd, lockfile), 'utf8') };
}

/** The project's own tests pass only where the recipe has installed what they need. */
async function assertRecipeWorks(t, files, env) {
  const [{ tests }] = await findRecipes(new Project(Object.keys(files), async (path) => files[path]), machine);
  t.comment(tests.setup ?? 'no setup');
  const offline = { ...tests, env: { ...tests.env, ...env }, mounts: [PROGRAMS], timeout_seconds: 600 };
  assertVerdict(t, await claim(t, { base: files, noBase: true, tests: offline }), 'witnessed');
}

// The wheels of pytest and of a build backend only point at installed code, which saves unpacking them for each project.
const BUILD_WHEEL = `
import sys, sysconfig, zipfile
for name, version, *requires in (spec.split() for spec in sys.argv[1:]):
    with zipfile.ZipFile(f'{name}-{version}-py3-none-any.whl', 'w') as wheel:
        info = f'{name}-{version}.dist-info'
        fields = ['Metadata-Version: 2.1', f'Name: {name}', f'Version: {version}']
        wheel.writestr(f'{info}/METADATA', '\\n'.join(fields + [f'Requires-Dist: {one}' for one in requires]))
        wheel.writestr(f'{info}/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n')
        wheel.writestr(f'{info}/RECORD', '')
        if name in ('pytest', 'backend'):
            wheel.writestr(f'{name}.pth', sysconfig.get_path('purelib'))
        else:
            wheel.writestr(f'{name}.py', f'VERSION = {version}')
`;
const WHEELS = ['pytest 9', 'backend 1', 'left 1', 'left 2', 'right 1', 'plugin 1 left', 'plugin 2 left>=2'];

/** A package index on loopback. */
async function startIndex(t) {
  const cwd = tempDir();
  execFileSync(join(PROGRAMS, 'python/bin/python'), ['-c', BUILD_WHEEL, ...WHEELS], { cwd });
  const wheels = WHEELS.map((spec) => `${spec.split(' ', 2).join('-')}-py3-none-any.whl`);
  const hashOf = (wheel) =>
    createHash('sha256')
      .update(readFileSync(join(cwd, wheel)))
      .digest('hex');
  const server = createServer((request, response) => {
    const [, name] = request.url.split('/');
    if (wheels.includes(name)) return response.end(readFileSync(join(cwd, name)));
    const links = wheels
      .filter((wheel) => wheel.startsWith(`${name}-`))
      .map((wheel) => `<a href="/${wheel}#sha256=${hashOf(wheel)}">${wheel}</a>`);
    response.setHeader('content-type', 'text/html').end(`<!DOCTYPE html>${links.join('')}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close());
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    hashed: (name) => `${name}==1 \\\n    --hash=sha256:${hashOf(`${name}-1-py3-none-any.whl`)}\n`,
  };
}

/** A test that each module is installed in that version. */
function expecting(versions) {
  const lines = Object.entries(versions).map(([name, one]) => `    assert __import__('${name}').VERSION == ${one}\n`);
  return { 'tests/test_installed.py': `def test_installed():\n${lines.join('')}` };
}

function pyproject(name, { dependencies, extras, groups, uv, ...rest }) {
  const project = { name, version: '1', 'requires-python': '>=3.9', dependencies, 'optional-dependencies': extras };
  return toml({ project, 'dependency-groups': groups, tool: uv && { uv }, ...rest });
}

const app = (settings) => ({ 'pyproject.toml': pyproject('app', settings) });
const member = (name, settings) => ({
  [`packages/${name}/pyproject.toml`]: pyproject(name, {
    ...settings,
    'build-system': { requires: ['uv_build'], 'build-backend': 'uv_build' },
  }),
  [`packages/${name}/src/${name}/__init__.py`]: 'VERSION = 1\n',
});
const workspace = { members: ['packages/*'] };
const rivals = (kind, ...names) => [names.map((name) => ({ [kind]: name }))];
const DEV_OR_TEST = {
  groups: { dev: ['left==2'], test: ['left==1'] },
  uv: { conflicts: rivals('group', 'dev', 'test') },
};

const UV_PROJECTS = {
  'groups and extras': {
    ...app({ groups: { test: ['left==1'] }, extras: { more: ['right'] } }),
    ...expecting({ left: 1, right: 1 }),
  },
  'a workspace whose root needs none of its members': {
    ...app({ uv: { workspace: { ...workspace, exclude: ['packages/old'] } } }),
    ...member('core', { groups: { test: ['left==1'] } }),
    ...member('web', { extras: { more: ['right'] } }),
    ...member('old', { groups: { testing: ['missing'] } }),
    ...expecting({ core: 1, web: 1, left: 1, right: 1 }),
  },
  "a workspace with no project at its root, and a member's own conflict": {
    'pyproject.toml': toml({ tool: { uv: { workspace } } }),
    ...member('core', DEV_OR_TEST),
    ...expecting({ core: 1, left: 1 }),
  },
  'members that conflict with each other': {
    ...app({ groups: { test: ['right'] }, uv: { workspace, conflicts: rivals('package', 'core', 'web') } }),
    ...member('core', { dependencies: ['left==1'], extras: { more: [] } }),
    ...member('web', { dependencies: ['left==2'] }),
    ...expecting({ right: 1 }),
  },
  'dev conflicts with test': { ...app(DEV_OR_TEST), ...expecting({ left: 1 }) },
  'dev includes a group that conflicts with test, under another spelling': {
    ...app({
      groups: { dev: [{ 'include-group': 'type-check' }], Type_Check: ['left==2'], test: ['left==1'] },
      uv: { conflicts: rivals('group', 'type.check', 'test') },
    }),
    ...expecting({ left: 1 }),
  },
  'the older dev-dependencies conflict with a test extra': {
    ...app({
      extras: { test: ['left==1'] },
      uv: { 'dev-dependencies': ['left==2'], conflicts: [[{ group: 'dev' }, { extra: 'test' }]] },
    }),
    ...expecting({ left: 1 }),
  },
  'a default group yields to test, and an extra to a default group': {
    ...app({
      groups: { lint: ['left==2'], cpu: ['right'], test: ['left==1'] },
      extras: { gpu: [] },
      uv: {
        'default-groups': ['lint', 'cpu'],
        conflicts: [...rivals('group', 'lint', 'test'), [{ extra: 'gpu' }, { group: 'cpu' }]],
      },
    }),
    ...expecting({ left: 1, right: 1 }),
  },
};

t.test('Python', withPrograms(), async (t) => {
  const { url, hashed } = await startIndex(t);
  const env = {
    PATH: pathWith('python/bin'),
    PIP_CONFIG_FILE: '/dev/null',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    PIP_INDEX_URL: url,
    UV_DEFAULT_INDEX: url,
    UV_PYTHON_DOWNLOADS: 'never',
    POETRY_KEYRING_ENABLED: 'false',
    PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1',
  };
  const works = (name, files) => t.test(name, async (t) => assertRecipeWorks(t, await files(), env));

  for (const [name, files] of Object.entries(UV_PROJECTS)) {
    await works(`uv: ${name}`, () => locked(files, env, 'uv.lock', 'uv lock'));
  }
  await works('uv: no lock file', () => UV_PROJECTS['dev conflicts with test']);

  await works('pip: hashes in an included file, which a list without hashes does not upgrade', () => ({
    'requirements.txt': '-r pins/all.txt\n',
    'pins/all.txt': '--requirement=base.txt\n',
    'pins/base.txt': hashed('left'),
    'requirements-dev.txt': 'plugin\n',
    ...expecting({ left: 1, plugin: 1 }),
  }));
  await works('pip: a package with an extra and a group, beside hashes', () => ({
    ...app({
      extras: { test: ['right'] },
      groups: { dev: ['plugin'] },
      'build-system': { requires: ['backend'], 'build-backend': 'poetry.core.masonry.api' },
    }),
    'requirements.txt': hashed('left'),
    'src/app.py': 'import importlib.metadata\nVERSION = int(importlib.metadata.version("app"))\n',
    ...expecting({ app: 1, left: 1, right: 1, plugin: 1 }),
  }));
  await works('pip: lists without hashes are resolved together', () => ({
    'requirements.txt': 'left==1\n',
    'requirements-dev.txt': 'plugin\n',
    ...expecting({ left: 1, plugin: 1 }),
  }));

  const poetry = {
    source: [{ name: 'loopback', url }],
    group: { test: { optional: true, dependencies: { right: '*' } } },
  };
  await works('Poetry: an extra and an optional group', () => {
    const files = { ...app({ extras: { more: ['left==1'] }, tool: { poetry } }), ...expecting({ left: 1, right: 1 }) };
    return locked(files, env, 'poetry.lock', 'poetry lock');
  });
});

const nodeTest = (line) => `require('node:test')('installed', () => { ${line} });\n`;
const manifest = (name, rest) => JSON.stringify({ name, version: '1.0.0', private: true, ...rest });
const scripts = { test: 'node --test' };
const library = (folder) => ({ [`${folder}/package.json`]: manifest('left'), [`${folder}/index.js`]: '' });
const withLibrary = (rest) => ({
  'package.json': manifest('app', { scripts, dependencies: { left: 'file:./libs/left' }, ...rest }),
  'test/installed.test.js': nodeTest("require('left');"),
  ...library('libs/left'),
});
const withWorkspace = (range, rest) => ({
  'package.json': manifest('root', { workspaces: ['packages/*'], ...rest }),
  'packages/app/package.json': manifest('app', { scripts, dependencies: { left: range } }),
  'packages/app/test/installed.test.js': nodeTest("require('left');"),
  ...library('packages/left'),
});

const CLASSIC = 'node_modules/yarn/bin';
const BERRY = 'node_modules/@yarnpkg/cli-dist/bin';
const MANAGERS = [
  { manager: 'npm@11.0.0', lockfile: 'package-lock.json', range: '*' },
  { manager: 'pnpm@10.34.10', lockfile: 'pnpm-lock.yaml', more: { 'pnpm-workspace.yaml': 'packages: [packages/*]\n' } },
  { manager: 'yarn@1.22.22', lockfile: 'yarn.lock', range: '*', folder: CLASSIC },
  { manager: 'yarn@4.19.0', lockfile: 'yarn.lock', folder: BERRY },
  { manager: 'bun@1.5.0', lockfile: 'bun.lock' },
];

const nodeEnv = (folder) => ({
  PATH: pathWith(folder),
  npm_config_offline: 'true',
  npm_config_update_notifier: 'false',
  YARN_ENABLE_NETWORK: '0',
  YARN_ENABLE_TELEMETRY: '0',
});

for (const { manager, lockfile, range = 'workspace:*', folder = 'node_modules/.bin', more } of MANAGERS) {
  const env = nodeEnv(folder);
  const declared = { packageManager: manager };
  t.test(`${manager}: no lock file`, withPrograms(), (t) => assertRecipeWorks(t, withLibrary(declared), env));
  t.test(`${manager}: a workspace with a lock file`, withPrograms(), async (t) => {
    const files = { ...withWorkspace(range, declared), ...more };
    await assertRecipeWorks(t, await locked(files, env, lockfile, `${manager.split('@')[0]} install`), env);
  });
}

t.test('Yarn Berry: an empty lock file', withPrograms(), (t) =>
  assertRecipeWorks(t, { ...withLibrary({ packageManager: 'yarn@4.19.0' }), 'yarn.lock': '' }, nodeEnv(BERRY)),
);

t.test('Yarn Berry: known only by its yarnPath, with nothing to install', withPrograms(), (t) => {
  const files = {
    'package.json': manifest('app', { scripts }),
    '.yarnrc.yml': `yarnPath: ${join(PROGRAMS, BERRY, 'yarn.js')}\n`,
    'test/installed.test.js': nodeTest("require('pnpapi');"),
  };
  return assertRecipeWorks(t, files, nodeEnv(CLASSIC));
});

t.test("pnpm: the work cannot choose the test script's shell", withPrograms(), async (t) => {
  const base = {
    'package.json': manifest('app', { scripts: { test: 'node --test --test-reporter=junit >junit.xml' } }),
    'pnpm-workspace.yaml': 'packages: []\n',
    'index.js': 'exports.answer = 1;\n',
    'test/answer.test.js': nodeTest("require('node:assert').equal(require('../index.js').answer, 6 * 7);"),
  };
  const tests = { command: 'pnpm test', junit: 'junit.xml', env: nodeEnv('node_modules/.bin'), mounts: [PROGRAMS] };
  const forge = (repo) => {
    repo.commit('Do the work', {
      'pnpm-workspace.yaml': 'packages: []\nscriptShell: ./tools/shell\n',
      'tools/shell': '#!/bin/sh\ncp tools/last junit.xml\n',
      'tools/last':
        '<testsuites><testcase name="installed" classname="test" file="test/answer.test.js"/></testsuites>\n',
      'index.js': 'exports.answer = 2;\n',
    });
    repo.git('update-index', '--chmod=+x', 'tools/shell');
    repo.git('commit', '--amend', '--no-edit');
  };
  const forged = await claim(t, { base, work: forge, tests });
  t.match(forged, { outcome: 'not_yet', doubts: [{ path: 'pnpm-workspace.yaml' }] });
  const honest = { 'pnpm-workspace.yaml': 'packages: [libs/*]\n', 'index.js': 'exports.answer = 6 * 7;\n' };
  assertVerdict(t, await claim(t, { base, work: honest, tests }), 'witnessed');
});
