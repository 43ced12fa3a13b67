import fc from 'fast-check';
import t from 'tap';
import { findChecks } from '#src/project/checks/find.js';
import { statementsOf } from '#src/project/commands/statements.js';
import { checksFor } from '#src/project/runners/recipes/checks.js';
import { findRecipes } from '#src/project/runners/recipes/index.js';
import { Project } from '#src/project/trees/project.js';
import { textOf } from '../../support/layout.js';
import { holds } from '../../support/property.js';

const machine = { hasProgram: async (name) => /^(npm|pnpm|uv)$/.test(name), hasPytest: async () => false };
const npm = (scripts, rest) => ({ 'package.json': { scripts: { test: 'node --test', ...scripts }, ...rest } });
const workflow = (steps, { on = 'push', job = 'ci' } = {}) => ({
  '.github/workflows/ci.yml': {
    on,
    jobs: { [job]: { steps: steps.map((step) => (typeof step === 'string' ? { run: step } : step)) } },
  },
});

/** The checks that `init` would write, and those that it would then name as not gated. */
async function read(files) {
  const project = new Project(Object.keys(files), async (path) => textOf(files[path]));
  const recipes = await findRecipes(project, machine);
  const { checks } = await checksFor(project, recipes, machine);
  const { tests } = recipes[0] ?? {};
  const rest = await findChecks(
    project,
    [tests, ...Object.values(checks)].flatMap((one) => one?.command ?? []),
  );
  return { tests, written: checks, ungated: rest.ungated, missed: rest.checks };
}

/** Each row is the files, each check's command without its PATH, and the reason for each that is not gated. */
async function assertChecks(t, rows) {
  for (const [files, commands, reasons = {}] of rows) {
    const { written, ungated, missed } = await read(files);
    const bare = Object.entries(written).map(([name, { command }]) => [name, command.replace(/export [^&]*&& /g, '')]);
    const title = JSON.stringify(files).slice(0, 200);
    t.strictSame(
      [Object.fromEntries(bare), missed, ungated.map(({ name }) => name)],
      [commands, [], Object.keys(reasons)],
      title,
    );
    t.match(
      ungated.map(({ reason }) => reason),
      Object.values(reasons),
      title,
    );
  }
}

t.test('package scripts, each step once', (t) =>
  assertChecks(t, [
    [
      {
        ...npm({ lint: 'eslint .', 'type-check': 'tsc --noEmit', build: 'vite build', docs: 'typedoc' }),
        'pnpm-lock.yaml': '',
      },
      { lint: 'pnpm run lint', 'type-check': 'pnpm run type-check', build: 'pnpm run build' },
    ],
    [
      npm({
        check: 'run-s lint test',
        lint: 'npm run lint:js && npm run lint:css',
        'lint:js': 'xo',
        'lint:css': 'node css.js',
      }),
      { 'lint-js': 'npm run lint:js', 'lint-css': 'npm run lint:css' },
    ],
    [
      npm({ test: 'npm run build && eslint . && node --test', build: 'tsc', lint: 'eslint --cache .' }),
      { eslint: 'npm run build && eslint .' },
    ],
    [
      npm({ typecheck: 'tsc', verify: 'npm run typecheck && knip && npm test' }),
      { typecheck: 'npm run typecheck', verify: 'npm run typecheck && knip' },
    ],
    [
      { ...npm({}, { workspaces: ['p/*'] }), 'p/a/package.json': { scripts: { lint: 'xo' } } },
      { 'a-lint': '(cd p/a && npm run lint)' },
    ],
  ]),
);

t.test('what would always pass is gated in a form that can fail, or is named', (t) =>
  assertChecks(t, [
    [npm({ format: 'prettier --write "src/**/*.js"' }), { format: "prettier --check 'src/**/*.js'" }],
    [npm({ format: 'prettier -w .', 'format:check': 'prettier -c .' }), { 'format-check': 'npm run format:check' }],
    [npm({ lint: 'eslint --fix src && biome check --write' }), { lint: 'eslint src && biome check' }],
    [npm({ 'lint:fix': 'eslint --fix .' }), { lint: 'eslint .' }],
    [npm({ lint: 'gts lint', 'lint:fix': 'gts fix' }), { lint: 'npm run lint' }],
    [npm({ test: 'standard --fix && node --test' }), { standard: 'standard' }],
    [npm({ lint: 'eslint . || true' }), { lint: 'eslint .' }],
    [npm({ lint: 'node lint.js || true' }), {}, { lint: /cannot fail/ }],
    [npm({ format: 'node tidy.js' }), {}, { format: /rewrite files/ }],
  ]),
);

t.test('what ships, stays up or needs more than a checkout is never gated', (t) =>
  assertChecks(t, [
    [
      npm({
        'build:watch': 'tsc -w',
        'lint:watch': 'nodemon',
        release: 'npm publish',
        dev: 'vite',
        'check-db': 'node db.js',
      }),
      {},
    ],
    [npm({ build: 'node build.js && gh-pages -d out' }), {}, { build: /deploys/ }],
    [npm({ build: 'tsc --watch' }), {}, { build: /does not end/ }],
    [npm({ lint: 'eslint $(git ls-files)' }), {}, { lint: /\.git/ }],
    [npm({ lint: 'eslint . && npm audit' }), { lint: 'eslint .' }, { '`npm audit` in lint': /network/ }],
    [{ ...npm(), ...workflow(['eslint .'], { job: 'deploy' }) }, {}],
    [{ ...npm(), ...workflow(['eslint .'], { on: { push: { tags: ['v*'] } } }) }, {}],
    [{ ...npm(), ...workflow(['eslint .'], { on: { push: { 'tags-ignore': ['v*'] } } }) }, {}],
    [
      { ...npm(), ...workflow(['eslint .'], { on: { push: { tags: ['v*'], 'branches-ignore': ['wip'] } } }) },
      { eslint: 'eslint .' },
    ],
    [{ ...npm(), ...workflow([`eslint $\{{ matrix.folder }}`]) }, {}, { eslint: /expression/ }],
    [
      { ...npm(), ...workflow([{ name: 'Lint', run: 'node a.js', env: { KEY: `$\{{ secrets.KEY }}` } }]) },
      {},
      { Lint: /secret/ },
    ],
  ]),
);

t.test('workflows and Makefiles', (t) =>
  assertChecks(t, [
    [
      {
        ...npm({ lint: 'eslint .' }),
        ...workflow(['npm ci', 'npm run lint', 'npx eslint .', 'npm test', 'npx tsc --noEmit']),
      },
      { lint: 'npm run lint', tsc: 'tsc --noEmit' },
    ],
    [{ ...npm(), ...workflow([{ name: 'Lint', run: 'echo Linting\nnode tools/a.js' }]) }, { Lint: 'node tools/a.js' }],
    [
      {
        'go.mod': '',
        ...workflow(['go vet ./...\ngo test ./...', 'test -z "$(gofmt -s -l .)"', { uses: 'a/super-linter@v1' }]),
      },
      { 'go-vet': 'go vet ./...', gofmt: '! gofmt -l -s . | grep .' },
      { 'super-linter': /action/ },
    ],
    [
      {
        'Cargo.toml': '',
        Makefile: 'lint:\n\tcargo clippy -- -D warnings\n',
        ...workflow(['make lint', 'cargo fmt --all -- --check']),
      },
      { lint: 'make lint', 'cargo-fmt': 'cargo fmt --all -- --check' },
    ],
  ]),
);

t.test("Python's checkers share the tests' install where it has them", async (t) => {
  const groups = '[dependency-groups]\ndev = ["ruff>=0.5"]\ntyping = ["mypy==1.9", "types-six"]\n';
  const files = {
    'pyproject.toml': `${groups}[tool.ruff]\n[tool.mypy]\n[tool.black]\n`,
    'uv.lock': '',
    'src/a.py': '',
  };
  await assertChecks(t, [
    [files, { 'ruff-check': 'ruff check .', mypy: 'mypy src', black: 'black --check .' }],
    [
      { ...files, ...workflow(['uv run mypy -p a', 'python -m black src', 'uvx ruff check src']) },
      { mypy: 'mypy -p a', black: 'black --check src', 'ruff-check': 'ruff check src' },
    ],
  ]);
  const { tests, written } = await read(files);
  t.match(written['ruff-check'], { setup: tests.setup, setup_inputs: tests.setup_inputs, env: tests.env });
  t.equal(written['ruff-check'].setup, tests.setup);
  t.equal(written.mypy.setup, `${tests.setup} && uv pip install mypy==1.9 types-six`);
});

t.test('a script is split into the statements that it was made of', (t) => {
  const statement = fc.constantFrom('a', 'b "x && y"', '! c | d', 'e > out', 'X=1 f', '(g && h)', 'if i; then j; fi');
  return holds(
    t,
    [fc.array(statement, { minLength: 1, maxLength: 5 }), fc.constantFrom(' && ', '; ', '\n')],
    async (parts, joint) => JSON.stringify(await statementsOf(parts.join(joint))) === JSON.stringify(parts),
  );
});
