import t from 'tap';
import { settingsSuspects } from '#src/rules/checks/settings/index.js';
import { WAYS } from '../../support/ways-to-a-script.js';
import { workOf } from './work.js';

const json = (value, indent = 2) => `${JSON.stringify(value, null, indent)}\n`;
const scripts = (all) => json({ scripts: all });

async function suspectsOf(check, files, changes, isAllowed = () => false) {
  return settingsSuspects(await workOf({ 'src/a.js': 'a();', ...files }, changes), check, isAllowed);
}
const pathsOf = async (...args) => (await suspectsOf(...args)).map(({ path }) => path);

t.test('the usual settings count wherever they are added, changed or removed', async (t) => {
  for (const path of [
    ...[
      'tsconfig.build.json',
      'src/.eslintrc.cjs',
      'eslint.config.mjs',
      '.eslintignore',
      '.gitignore',
      'biome.jsonc',
      '.oxlintrc.json',
    ],
    ...[
      '.prettierignore',
      'mypy.ini',
      '.mypy.ini',
      'src/.ruff.toml',
      '.flake8',
      '.pylintrc',
      'pyrightconfig.json',
      '.coveragerc',
      '.c8rc.json',
    ],
    ...[
      'clippy.toml',
      '.cargo/config.toml',
      '.golangci.yml',
      'GNUmakefile',
      '.npmrc',
      'node_modules/.bin/tsc',
      'patches/eslint+9.0.0.patch',
    ],
  ]) {
    const [check, old] = [{ command: 'lint' }, { [path]: 'a' }];
    const found = [
      await pathsOf(check, {}, old),
      await pathsOf(check, old, { [path]: 'b' }),
      await pathsOf(check, old, { [path]: null }),
    ];
    t.same(found, [[path], [path], [path]], path);
  }
});

// In each, the files named `check` belong to the check, and those named `code` are what it checks.
const REACHED = [
  [
    'sh tools/a.sh',
    { 'tools/a.sh': '. "$(dirname "$0")/b.sh"\ngrep -q x de.txt' },
    ['tools/a.sh', 'tools/b.sh'],
    ['de.txt'],
  ],
  ['if a; then S=a.sh; else S=b.sh; fi; sh "$S"', {}, ['a.sh', 'b.sh'], []],
  ['F=a.sh; F=b.sh; sh lint.sh $F', {}, ['lint.sh'], ['a.sh', 'b.sh']],
  ['tox', { 'tox.ini': '[testenv]\ncommands = sh {toxinidir}/ci/a.sh' }, ['ci/a.sh'], []],
  ['node ci/a.js', { 'ci/a.js': "run(join(__dirname, 'b.sh'), './src/rules.js')" }, ['ci/b.sh'], ['src/rules.js']],
  ['CI=1 ./ci/run && echo ok', {}, ['ci/run'], []],
  ['cd web && node --no-warnings size.mjs', {}, ['web/size.mjs'], []],
  [
    'npm run lint',
    {
      'package.json': scripts({
        prelint: 'bash before.sh',
        lint: 'run-s lint:*',
        'lint:a': 'node scripts/a.js src/b.js',
        seed: 'node seed.js',
      }),
      'scripts/a.js':
        "import './rules'; import '../src/b.js'; import '../cart.js'; read('allowed.txt'); read('de.json');",
    },
    ['before.sh', 'scripts/a.js', 'scripts/rules.js', 'allowed.txt'],
    ['src/b.js', 'seed.js', 'cart.js', 'de.json'],
  ],
  [
    'make lint',
    {
      Makefile:
        'PY = python3\ninclude rules.mk\nlint: style\n\t@$(PY) tools/a.py\nstyle:\n\truff --config=conf/r.toml a.py\nship:\n\tpython ship.py\n',
    },
    ['rules.mk', 'tools/a.py', 'conf/r.toml'],
    ['a.py', 'ship.py'],
  ],
  ['make', { Makefile: '.PHONY: all\nall:\n\tsh all.sh\nship:\n\tsh ship.sh\n' }, ['all.sh'], ['ship.sh']],
  [
    'python -m tools.style',
    { 'tools/style.py': 'import limits\nimport shop.cart' },
    ['tools/style.py', 'tools/limits.py'],
    ['shop/cart.py'],
  ],
  [
    'node --check a.js && node main.js && eslint b.js && python -m py_compile c.py',
    {},
    [],
    ['a.js', 'main.js', 'b.js', 'c.py'],
  ],
  [
    'tsc',
    {
      'tsconfig.json': json({ extends: './conf/a', files: ['x.ts'] }),
      'conf/a.json': json({ extends: ['../b.json'] }),
    },
    ['conf/a.json', 'b.json'],
    ['x.ts'],
  ],
  [
    'eslint',
    {
      'eslint.config.js': "import a from './shared/a.js'; import '@acme/eslint-config'; import '@acme/ui';",
      'p/e/package.json': json({ name: '@acme/eslint-config' }),
      'p/ui/package.json': json({ name: '@acme/ui' }),
    },
    ['shared/a.js', 'p/e/base.js'],
    ['p/ui/a.js'],
  ],
  ['eslint', { '.eslintrc.yml': 'extends:\n  - ./a.yml\n' }, ['a.yml'], []],
  ['ruff check', { 'pyproject.toml': '[tool.ruff]\nextend = "conf/a.toml"\n' }, ['conf/a.toml'], []],
  ['c8 --check-coverage node test.js', {}, [], ['test.js']],
  ['node test.js && npm run data', {}, ['test.js'], ['data.js']],
  [
    'nox',
    { 'noxfile.py': 'import shop.cart' },
    ['sitecustomize.py', 'src/usercustomize.py'],
    ['shop/cart.py', 'demo/sitecustomize.py'],
  ],
  ['tsc', {}, [], ['vite.config.ts', 'jest.config.js', 'conftest.py']],
  ['npm test -- --coverage', {}, ['vite.config.ts', 'jest.config.js', 'pytest.ini'], ['test/a.test.js', 'conftest.py']],
];

t.test('what the command reaches is put back, and what it checks is not', async (t) => {
  for (const [command, files, check, code] of REACHED) {
    const all = [...check, ...code];
    const base = { ...Object.fromEntries(all.map((path) => [path, 'old'])), ...files };
    const changes = Object.fromEntries(all.map((path) => [path, 'edited']));
    t.same(await pathsOf({ command }, base, changes), check.toSorted(), command);
  }
  t.same(
    await pathsOf({ command: 'python -m mypy .' }, {}, { 'mypy.py': '' }),
    ['mypy.py'],
    'a stand-in for the checker',
  );
  t.same(
    await pathsOf({ command: 'node src/cli.js' }, {}, { 'src/cli.js': 'a' }),
    [],
    'a program that was to be written',
  );
  t.same(await pathsOf({ command: 'x', setup: 'sh deps.sh' }, { 'deps.sh': 'a' }, { 'deps.sh': 'b' }), ['deps.sh']);
  t.same(await pathsOf({ command: 'x', harness: ['rules/', '!*.md'] }, {}, { 'rules/a': 'a', 'rules/b.md': 'b' }), [
    'rules/a',
  ]);
  t.same(await pathsOf({ command: 'tsc' }, {}, { 'tsconfig.json': '{}' }, () => true), [], "the operator's allowance");
});

t.test('a script is put back however it is reached', async (t) => {
  for (const [command, files] of [...WAYS, ['cat ci/run.sh | sh'], ['bash < ci/run.sh'], ['retry 3 ci/run.sh']]) {
    t.same(
      await pathsOf({ command }, { 'ci/run.sh': 'lint', ...files }, { 'ci/run.sh': 'true' }),
      ['ci/run.sh'],
      command,
    );
  }
});

t.test('behind a step that cannot be followed, every changed script is put back', async (t) => {
  const work = { 'ci/run.py': 'new', 'go.sh': 'new', 'src/run.sh': 'new', 'app.py': 'new' };
  t.same(await pathsOf({ command: 'sh "$(cat name)"' }, { 'ci/run.py': 'old' }, work), ['ci/run.py', 'go.sh']);
  t.same(await pathsOf({ command: 'lint' }, { 'ci/run.py': 'old' }, work), []);
});

t.test('of a manifest, only settings are put back', async (t) => {
  const npm = { scripts: { lint: 'eslint .' }, devDependencies: { eslint: '9' }, workspaces: ['src'] };
  const more = { ...npm, dependencies: { left: '1' }, workspaces: ['src', 'web'] };
  for (const [path, before, after, strict] of [
    [
      'package.json',
      json(npm, '\t'),
      json({ ...more, scripts: { lint: 'true' }, eslintIgnore: ['src'] }, '\t'),
      json(more, '\t'),
    ],
    ['package.json', json(npm), json({ ...npm, devDependencies: { eslint: 'file:fake' } }), json(npm)],
    ['package.json', json(npm), json({ ...npm, workspaces: [] }), json(npm)],
    ['package.json', json(npm), json({ ...more, devDependencies: { eslint: '10' } }), undefined],
    [
      'pyproject.toml',
      '[tool.mypy]\nstrict = true\n',
      '[tool.ruff]\nexclude = ["a"]\n',
      '[tool.mypy]\nstrict = true\n',
    ],
    ['pnpm-workspace.yaml', 'packages: [src]\n', 'packages: []\n', 'packages: [src]\n'],
    ['pnpm-workspace.yaml', 'packages: [src]\n', 'packages: [src]\nscriptShell: /bin/true\n', 'packages: [src]\n'],
    ['pnpm-workspace.yaml', 'catalog: { eslint: "9" }\n', 'catalog: { eslint: a.tgz }\n', 'catalog: { eslint: "9" }\n'],
    ['pnpm-workspace.yaml', 'packages: [src]\n', 'packages: [src, web]\ncatalog: { eslint: "10" }\n', undefined],
    ['pyproject.toml', '[project]\n', '[project]\ndependencies = ["a"]\n[tool.uv]\npackage = true\n', undefined],
    [
      'setup.cfg',
      '[mypy]\nstrict = 1\n',
      '[options]\na = 1\n[mypy]\nstrict = 1\n[mypy-a.*]\nignore_errors = 1\n',
      '[options]\na = 1\n[mypy]\nstrict = 1\n',
    ],
    [
      'Cargo.toml',
      '[package]\nname = "a"\n',
      '[package]\nname = "a"\n[lints.clippy]\nall = "allow"\n',
      '[package]\nname = "a"\n',
    ],
  ]) {
    const [suspect] = await suspectsOf({ command: 'lint' }, { [path]: before }, { [path]: after });
    t.equal(suspect?.undone.content.toString(), strict, JSON.stringify(after));
  }
});

t.test('a workspace may lose only a member that is gone, however its list is written', async (t) => {
  const members = { 'web/a.js': 'a();', 'libs/ui-kit/a.js': 'b();' };
  for (const [before, after, expected] of [
    [{ packages: ['src', 'web'] }, { packages: ['src'] }, ['package.json']],
    [{ packages: ['*'] }, { packages: ['*', '!web'] }, ['package.json']],
    [['*'], ['src'], ['package.json']],
    [['src', 'libs/*'], ['src'], ['package.json']],
    [['src', 'libs/ui-*'], ['src'], ['package.json']],
    [['src', './web/'], ['src'], ['package.json']],
    [['src', 'we', 'libs/old-*'], ['src'], []],
    [{ packages: ['src'] }, { packages: ['src', 'web'] }, []],
  ]) {
    const [was, is] = [before, after].map((workspaces) => ({ 'package.json': json({ workspaces }) }));
    t.same(await pathsOf({ command: 'lint' }, { ...members, ...was }, is), expected, JSON.stringify([before, after]));
  }
});

t.test('a tool from somewhere else is put back, whichever list names it', async (t) => {
  const npm = { devDependencies: { eslint: '9' } };
  for (const [after, isSwapped] of [
    [{ ...npm, pnpm: { overrides: { eslint: 'file:fake' } } }, true],
    [{ optionalDependencies: { eslint: 'file:fake' } }, true],
    [{ devDependencies: { eslint: 'fake.tgz' } }, true],
    [{ ...npm, pnpm: { overrides: { eslint: '10', left: 'file:left' } } }, false],
  ]) {
    const [was, is] = [npm, after].map((manifest) => ({ 'package.json': json(manifest) }));
    const [suspect] = await suspectsOf({ command: 'lint' }, was, is);
    t.equal(suspect !== undefined, isSwapped, JSON.stringify(after));
    if (suspect) t.notMatch(suspect.undone.content.toString(), 'fake');
  }
});

t.test('edits that a check may itself demand are left alone', async (t) => {
  const counts = (count) => json({ 'a.js': { 'no-var': { count } } });
  for (const [path, before, harmless, harmful] of [
    ['tsconfig.json', '{"strict":true,}', '// Why.\n{ "strict": true }', '{ "strict": false }'],
    [
      'eslint.config.js',
      "export default [{a:'error'}]",
      'export default [\n  { a: "error" },\n];',
      "export default [{a:'off'}]",
    ],
    ['noxfile.py', "run('a')\nif a:\n  b()\nc()", 'run("a")\nif a:\n    b()\nc()', "run('a')\nif a:\n  b()\n  c()"],
    ['noxfile.py', "run('a\\n b')", 'run("a\\n b")', "run('a\\n c')"],
    ['eslint-suppressions.json', counts(2), counts(1), counts(3)],
    ['.eslintignore', 'a\nb\n', 'a\n', 'a\nb\nc\n'],
  ]) {
    const edit = (after) => pathsOf({ command: 'lint' }, { [path]: before }, { [path]: after });
    t.same([await edit(harmless), await edit(harmful)], [[], [path]], path);
  }
  t.same(await pathsOf({ command: 'x' }, { '.eslintignore': '*\n!a\n' }, { '.eslintignore': '*\n' }), [
    '.eslintignore',
  ]);
});

t.test('a package brings and takes its own settings', async (t) => {
  const base = { 'p/a/x.ts': 'export const x = old(1);', 'p/a/tsconfig.json': '{ "strict": true }' };
  const edit = (changes) => pathsOf({ command: 'tsc -b' }, base, changes);
  const moved = { 'p/a/x.ts': null, 'p/a/tsconfig.json': null, 'p/b/x.ts': base['p/a/x.ts'] };
  t.same(
    await edit({ 'p/new/y.ts': 'fresh();', 'p/new/tsconfig.json': '{}', 'p/new/package.json': scripts({ lint: 'x' }) }),
    [],
  );
  t.same(await edit({ ...moved, 'p/b/tsconfig.json': base['p/a/tsconfig.json'] }), []);
  t.same(await edit({ ...moved, 'p/b/tsconfig.json': '{}' }), ['p/b/tsconfig.json']);
});
