import t from 'tap';
import { findRecipes } from '#src/project/runners/recipes/index.js';
import { Project } from '#src/project/trees/project.js';
import { counterOf } from '#src/rules/checks/check.js';
import { textOf } from '../../support/layout.js';

const machine = { hasProgram: async () => true, hasPytest: async () => false };
const recipesOf = (files, on = machine) =>
  findRecipes(new Project(Object.keys(files), async (path) => textOf(files[path])), on);
const npm = (scripts, rest) => ({
  'package.json': { scripts: typeof scripts === 'string' ? { test: scripts } : scripts, ...rest },
});

const PATH = 'export PATH="$PWD/node_modules/.bin:$PATH" && ';
const nodeFlags = (report) =>
  `--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=${report}`;
const NODE = nodeFlags('junit.xml');
const JEST = '--ci --json --outputFile=test-report.json';
const MOCHA = '--reporter xunit --reporter-option output=junit.xml';
const AVA = '--tap > test-report.tap';

/** Each row is the files, the test command, and the command of each check. */
async function assertCommands(t, rows) {
  for (const [files, command, checks = {}] of rows) {
    const [recipe] = await recipesOf(files);
    const found = Object.fromEntries(Object.entries(recipe.checks).map(([name, check]) => [name, check.command]));
    t.strictSame([recipe.tests?.command, found], [command, checks], JSON.stringify(files['package.json']));
  }
}

t.test("a script keeps its own flags, but for those that clash with the report's", (t) =>
  assertCommands(t, [
    [npm('node --test test/'), `NODE_OPTIONS="${NODE}" npm test`],
    [npm('node --test --test-reporter spec t/*.js'), `${PATH}node --test ${NODE} t/*.js`],
    [npm('NODE_OPTIONS=--no-warnings node --test'), `${PATH}NODE_OPTIONS=--no-warnings node --test ${NODE}`],
    [npm('node --experimental-vm-modules node_modules/jest/bin/jest.js'), `npm test -- ${JEST}`],
    [
      npm('cross-env NODE_OPTIONS=--experimental-vm-modules jest --watch'),
      `${PATH}NODE_OPTIONS=--experimental-vm-modules jest ${JEST}`,
    ],
    [npm('mocha -R dot --exit'), `${PATH}mocha --exit ${MOCHA}`],
    [npm({ test: 'TZ=UTC npm run unit -- --exit', unit: 'mocha' }), `${PATH}TZ=UTC mocha --exit ${MOCHA}`],
    [npm('borp -C'), 'npm test -- --reporter=spec --reporter=junit:junit.xml'],
    [npm('ava'), `npm test -- ${AVA}`],
    [npm('tape test/*.js | tap-spec'), `${PATH}tape test/*.js > test-report.tap`],
    [{ ...npm('node test.js'), 'test.js': "require('tape')" }, 'npm test > test-report.tap'],
    [npm('echo "Error: no test specified" && exit 1', { devDependencies: { mocha: '*' } }), `${PATH}mocha ${MOCHA}`],
  ]),
);

t.test('the rest of a chain prepares the tests, or becomes a check', (t) =>
  assertCommands(t, [
    [npm('xo && ava && tsd'), `${PATH}ava ${AVA}`, { xo: `${PATH}xo`, tsd: `${PATH}tsd` }],
    [
      npm({ pretest: 'npm run lint', test: 'npm run unit', lint: 'node tools/style.js', unit: 'mocha' }),
      `npm run unit -- ${MOCHA}`,
      { lint: 'npm run lint' },
    ],
    [
      npm({ test: 'tsc --noEmit && tsc -p test && mocha out', posttest: 'node smoke.js' }),
      `${PATH}tsc -p test && mocha out ${MOCHA}`,
      { tsc: `${PATH}tsc --noEmit`, node: `${PATH}tsc -p test && node smoke.js` },
    ],
    [
      npm({ test: 'run-s test:*', 'test:a': 'jest', 'test:b': 'ava', 'test:types': 'tsc' }),
      `failed=0\n(npm run test:a -- ${JEST}) || failed=1\n(npm run test:b -- --tap > test-report-2.tap) || failed=1\nexit $failed`,
      { tsc: `${PATH}tsc` },
    ],
  ]),
);

t.test('a coverage gate is switched off for the tests, and checked apart', (t) =>
  assertCommands(t, [
    [npm('c8 --100 ava'), `${PATH}ava ${AVA}`, { coverage: `${PATH}c8 --100 ava` }],
    [npm('c8 ava'), `${PATH}ava ${AVA}`],
    [npm('c8 ava && c8 check-coverage'), `${PATH}ava ${AVA}`, { coverage: `${PATH}c8 ava && c8 check-coverage` }],
    [
      npm({ test: 'nyc npm run unit', unit: 'mocha' }, { nyc: { 'check-coverage': true } }),
      `npm run unit -- ${MOCHA}`,
      { coverage: `${PATH}nyc npm run unit` },
    ],
    [
      npm('jest --coverage', { jest: { coverageThreshold: {} } }),
      `${PATH}jest ${JEST} --coverage=false`,
      { coverage: `${PATH}jest --coverage` },
    ],
    [
      npm('tap'),
      'npm test -- --disable-coverage --allow-empty-coverage --reporter=junit --reporter-file=junit.xml',
      { coverage: `${PATH}tap` },
    ],
    [
      { 'test_a.py': '', 'pytest.ini': '[pytest]\naddopts = --cov --cov-fail-under=90' },
      '.venv/bin/python -m pytest --no-cov --junitxml=junit.xml',
      { coverage: '.venv/bin/python -m pytest' },
    ],
  ]),
);

t.test('what is left out is said', async (t) => {
  const [{ notes }] = await recipesOf(npm('c8 mocha && c8 report | coveralls'));
  t.match(notes, [/Left out c8/, /Left out `c8 report \| coveralls`/]);
});

t.test('an unknown runner is never taken for node --test', async (t) => {
  for (const script of ['uvu test', 'node test/run.js']) {
    const [recipe] = await recipesOf({ ...npm(script), 'test/run.js': "require('uvu')" });
    t.match(recipe, { tests: undefined, checks: { test: { command: 'npm test' } }, notes: [script] });
  }
  t.same(await recipesOf({ 'test/a.js': "require('jasmine')" }), []);
  t.match(await recipesOf({ 'test/a.js': "require('node:test')" }), [{ runner: 'node --test' }]);
});

t.test('workspaces', async (t) => {
  const packages = (a, b) => ({
    'p/a/package.json': { scripts: { test: a } },
    'p/b/package.json': { scripts: { test: b } },
  });
  const root = (test, rest) => npm({ test }, { workspaces: ['p/*'], ...rest });
  const jests = packages('jest', 'jest');
  const berry = { ...root(undefined, { packageManager: 'yarn@4.5.0' }), 'yarn.lock': '__metadata:' };
  const each = (...lines) => ['failed=0', ...lines.map((line) => `${line} || failed=1`), 'exit $failed'].join('\n');
  await assertCommands(t, [
    [{ ...root('npm test --workspaces'), ...jests }, `npm test --workspaces --if-present -- ${JEST}`],
    [
      { ...root('yarn workspaces run test'), 'yarn.lock': '', ...jests },
      each(`(cd p/a && yarn run test ${JEST})`, `(cd p/b && yarn run test ${JEST})`),
    ],
    [{ ...npm({ test: 'jest' }), 'yarn.lock': '' }, `yarn run test ${JEST}`],
    [{ ...npm({}), 'pnpm-workspace.yaml': 'packages: [p/*]', ...jests }, `pnpm -r --no-bail run test ${JEST}`],
    [
      { ...root('npm run build && npm test -ws'), ...jests },
      `npm run build || exit 1\nnpm test --workspaces --if-present -- ${JEST}`,
    ],
    [
      { ...berry, ...packages('jest', 'xo && ava') },
      each(`(cd p/a && corepack yarn run test ${JEST})`, `(cd p/b && corepack yarn exec 'ava ${AVA}')`),
      { 'b-xo': '(cd p/b && corepack yarn exec xo)' },
    ],
    [
      { ...root(undefined), ...packages('jest', 'uvu') },
      `(cd p/a && npm test -- ${JEST})`,
      { 'b-uvu': '(cd p/b && export PATH="$PWD/node_modules/.bin:$PWD/../../node_modules/.bin:$PATH" && uvu)' },
    ],
  ]);
  const [{ tests }] = await recipesOf({ ...berry, ...packages('jest', 'ava') });
  t.match(tests, { setup: 'corepack yarn install --immutable', junit: '**/{test-report.json,test-report.tap}' });
});

t.test('setups', async (t) => {
  const uv = (rest, files) => ({ 'pyproject.toml': `[project]\nname = "a"\n${rest}`, 'uv.lock': '', ...files });
  const rows = [
    [npm('node --test'), undefined, false],
    [{ ...npm({ test: 'ava', prepare: 'husky' }), 'package-lock.json': '' }, /^npm ci$/, true],
    [{ ...npm({ test: 'ava', prepare: 'tsc' }), 'yarn.lock': '' }, /^yarn install --frozen-lockfile$/, false],
    [
      uv(
        '[project.optional-dependencies]\ncpu = []\ngpu = []\nyaml = []\n[tool.uv]\nconflicts = [[{extra = "cpu"}, {extra = "gpu"}]]',
      ),
      /^uv sync --frozen --extra cpu --extra yaml --no-install-project &&/,
      true,
    ],
    [
      uv('[dependency-groups]\ntest = []\ndocs = []', { 'a.py': 'import importlib.metadata' }),
      /^uv sync --frozen --group test &&/,
      false,
    ],
    [{ 'pyproject.toml': '[dependency-groups]\ntest = ["six"]' }, /'pip>=25.1' && .* pytest --group test$/, true],
    [
      { 'pyproject.toml': '[tool.poetry.group.test]\noptional = true' },
      /poetry install --all-extras --with test --no-root/,
      true,
    ],
    [{ 'pyproject.toml': '[project.optional-dependencies]\ntest = ["six"]' }, /-e '\.\[test\]'$/, false],
    [{ 'tests/test_a.py': '', 'requirements.txt': 'six' }, /-r requirements.txt$/, true],
    [{ 'go.mod': '', 'test/helper.py': '', 'pyproject.toml': '' }, /^go mod download &&/, true],
    [{ 'Cargo.toml': '' }, /cargo fetch$/, true],
    [{ 'pom.xml': '', ...npm('') }, /mvn /, true],
  ];
  for (const [files, setup, isShared] of rows) {
    const [{ tests }] = await recipesOf(files);
    t.match([tests.setup, tests.setup_inputs !== undefined], [setup, isShared], Object.keys(files).join());
  }
  await t.rejects(recipesOf({ 'package.json': '{' }), /package.json is not valid JSON/);
  await t.rejects(recipesOf({ 'pyproject.toml': '[' }), /pyproject.toml is not valid TOML/);
});

t.test("a lint step counts its problems by the linter's total", async (t) => {
  const [{ checks }] = await recipesOf(npm('eslint . && tsd && node --test'));
  const count = (output) => counterOf(checks.eslint.count)({ exitCode: 1, output });
  t.equal(count('✖ 3 problems (3 errors, 0 warnings)\n  1 error and 0 warnings potentially fixable\n'), 3);
  t.equal(count('Checked 2 files in 3ms.\nFound 1 error.\n'), 1);
  t.equal(checks.tsd.count, undefined);
});
