import fc from 'fast-check';
import { parse } from 'smol-toml';
import t from 'tap';
import { expectedValues } from '#src/project/roles/acting-tests.js';
import { calledFiles } from '#src/project/roles/called-files.js';
import { rolesOf } from '#src/project/roles/roles.js';
import { compose, restore } from '#src/project/trees/compose.js';
import { entryOf, foldersAbove, overlay } from '#src/project/trees/layout.js';
import { withSettingsOf } from '#src/project/trees/manifests.js';
import { swapsBetween } from '#src/rules/source/swaps.js';
import { newSigns } from '#src/rules/source/tampering.js';
import { layoutOf, read } from '../support/layout.js';
import { WAYS } from '../support/ways-to-a-script.js';

const filesIn = (from) => Object.fromEntries([...from].map(([path, { content }]) => [path, `${content}`]));
const roles = rolesOf({});

t.test("the base's tests on the head's source", async (t) => {
  const base = layoutOf({ 'a.js': 'old', 'test/a.js': 'old', 'package.json': { scripts: { test: 'old' } } });
  const head = layoutOf({
    'a.js': 'new',
    'conftest.py': 'new',
    'pytest.py': 'new',
    'node_modules/.bin/node': 'new',
    'node_modules/pad/index.js': 'new',
    'package.json': { scripts: { test: 'new', postinstall: 'new' }, jest: {}, dependencies: { pad: '1' } },
  }).set('test', entryOf(Buffer.from('/elsewhere'), 'symlink'));
  const { 'package.json': manifest, ...rest } = filesIn(
    await compose({ source: head, tests: base, harness: base, head }, roles, read),
  );
  t.same(rest, { 'a.js': 'new', 'test/a.js': 'old', 'node_modules/pad/index.js': 'new' });
  t.same(JSON.parse(manifest), { scripts: { test: 'old' }, dependencies: { pad: '1' } });

  const afterSetup = layoutOf({
    'a.js': 'built',
    'conftest.py': '',
    'out/a.test.js': '',
    'node_modules/x/test/a.js': '',
  });
  t.same(Object.keys(filesIn(restore(base, afterSetup, roles, (path) => path.startsWith('out/')))).sort(), [
    'a.js',
    'node_modules/x/test/a.js',
    'out/a.test.js',
    'package.json',
    'test/a.js',
  ]);
});

t.test('a new manifest that cannot be read is left out', async (t) => {
  const base = layoutOf({ 'a.js': 'old' });
  const head = layoutOf({ 'a.js': 'new', 'pnpm-workspace.yaml': 'scriptShell: *nowhere', 'b/package.json': '{}' });
  const mixed = await compose({ source: head, tests: base, harness: base, head }, roles, read);
  t.same(filesIn(mixed), { 'a.js': 'new', 'b/package.json': '{}' });
});

t.test('manifests of other ecosystems', async (t) => {
  const sly = 'tool.pytest.ini_options.addopts = "-k easy"\n[project]\ndependencies = ["pad"]\n';
  const merged = parse(withSettingsOf('pyproject.toml', sly, '[tool.pytest.ini_options]\nminversion = 6.0\n'));
  t.same(merged, { tool: { pytest: { ini_options: { minversion: 6 } } }, project: { dependencies: ['pad'] } });
  t.equal(
    withSettingsOf('setup.cfg', '[options]\nx = 1\r[tool:pytest] # sly\naddopts = -k easy\n', ''),
    '[options]\nx = 1\n',
  );
  t.equal(withSettingsOf('package.json', '{', '{}'), undefined);
  const pnpm = (text, donor) => withSettingsOf('pnpm-workspace.yaml', text, donor);
  t.equal(pnpm('packages: [a, b]\nscriptShell: ./sly\n', 'packages: [a]\n'), 'packages:\n  - a\n  - b\n');
  t.equal(
    pnpm('catalog: { pad: 2 }\n<<: { nodeOptions: sly }\n', 'bail: false\n'),
    'catalog:\n  pad: 2\nbail: false\n',
  );
  t.equal(pnpm('onlyBuiltDependencies: [pad]\n', ''), 'onlyBuiltDependencies: [pad]\n');
  const pom = (...parts) => `<project>${parts.join('')}</project>\n`;
  const [old, pad] = ['<build><plugins/></build>', '<dependencies>pad</dependencies>'];
  const elsewhere = '<!-- </build> --><build ><testSourceDirectory>easy</testSourceDirectory></build>';
  t.equal(withSettingsOf('pom.xml', pom(elsewhere, pad, `<profiles>${elsewhere}</profiles>`), pom(old)), pom(pad, old));
  t.equal(withSettingsOf('pom.xml', pom(old, pad), pom(old)), pom(old, pad));
});

const paths = fc.array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
const layered = fc.property(fc.array(paths, { minLength: 1 }), (list) => {
  const result = list.reduce((under, path) => overlay(under, layoutOf({ [path]: '' })), new Map());
  return result.has(list.at(-1)) && ![...result.keys()].flatMap(foldersAbove).some((folder) => result.has(folder));
});
t.doesNotThrow(() => fc.assert(layered, { seed: 4 }), 'no overlay leaves a path under a file or a link');

t.test('the files that a harness calls, and no source', async (t) => {
  const files = layoutOf({
    'package.json': { scripts: { start: 'node -r ./index.js', test: 'cp -r lib out && node tools/go.js' } },
    'tools/go.js': "require('../index.js'); spawn('mocha --require ./tools/boot')",
    'jest.config.js': "module.exports = { reporters: 'x', main: './index.js', setupFiles: ['<rootDir>/env.js'] };",
    'conftest.py': "import shop\npytest_plugins = ['plugins.db']",
    ...Object.fromEntries(
      ['index.js', 'lib/index.js', 'shop.py', 'build.sh', 'tools/boot.js', 'env.js', 'plugins/db.py'].map((path) => [
        path,
        '',
      ]),
    ),
  });
  t.same((await calledFiles(files, 'sh build.sh && npm test', roles, read)).sort(), [
    'env.js',
    'plugins/db.py',
    'tools/boot.js',
    'tools/go.js',
  ]);
});

t.test('a script is harness however it is reached, and whether or not its runner is known', async (t) => {
  for (const [command, files] of WAYS) {
    for (const text of ['mocha', 'prove']) {
      const called = await calledFiles(layoutOf({ 'ci/run.sh': text, ...files }), command, roles, read);
      t.ok(called.includes('ci/run.sh'), `${command}: ${text}`);
    }
  }
  for (const [command, files] of [
    ['cat ci/run.sh | sh'],
    ['bash < ci/run.sh'],
    ['bash <<END\nsh ci/run.sh\nEND'],
    ['retry 3 ci/run.sh'],
    ['if a; then S=ci/run.sh; else S=b.sh; fi; sh $S'],
    ['tox', { 'tox.ini': '[testenv]\ncommands = bash {toxinidir}/ci/run.sh' }],
    ['task', { 'Taskfile.yml': 'tasks:\n  default:\n    cmds: [./ci/run.sh]' }],
    ['poe go', { 'pyproject.toml': '[tool.poe.tasks]\ngo = "bash ci/run.sh"' }],
    ['node go.js', { 'go.js': "execSync('bash ci/run.sh')" }],
    ['sh link'],
    ['./link'],
    ['./ci/go', { 'ci/go': "#!/usr/bin/env node\nexecSync('bash ci/run.sh')" }],
    ['node ci/go.js', { 'ci/go.js': "require('./lib/a')", 'ci/lib/a.js': "execSync('bash ci/run.sh')" }],
    ['python ci/go.py', { 'ci/go.py': 'import steps', 'ci/steps.py': "run('bash ci/run.sh')" }],
  ]) {
    const layout = layoutOf({ 'ci/run.sh': 'mocha', ...files }).set('link', entryOf('ci/run.sh', 'symlink'));
    t.ok((await calledFiles(layout, command, roles, read)).includes('ci/run.sh'), command);
  }
});

t.test('the scripts around a runner are harness, and the product is not', async (t) => {
  for (const [script, harness, product] of [
    [
      '. ./env.sh; sh before.sh; node tools/seed.js; . ci/lib/a.sh; sh src/all.sh; node report.js; make -f a.mk',
      'env.sh before.sh tools/seed.js ci/lib/a.sh src/all.sh report.js a.mk',
      '',
    ],
    [
      'sh src/start.sh & node server.js & node shop.js --init; mocha; bin/shop -v',
      '',
      'src/start.sh inner.sh server.js shop.js bin/shop',
    ],
    ['sh build-and-test.sh; rm log', 'build-and-test.sh', ''],
    ['sh build.sh; node scripts/codegen.js; npm run build; mocha', '', 'build.sh scripts/codegen.js scripts/pack.js'],
    ['. ./shop.sh; ./till.sh a > out; for t in test/*.sh; do sh $t; done', '', 'shop.sh till.sh test/a.sh test/b.sh'],
  ]) {
    const paths = `${harness} ${product}`.trim().split(' ');
    const files = layoutOf({
      ...Object.fromEntries(paths.map((path) => [path, ':'])),
      'package.json': { scripts: { build: 'node scripts/pack.js' } },
      'src/all.sh': 'mocha',
      'src/start.sh': 'sh inner.sh',
      'run.sh': script,
    });
    t.same(
      (await calledFiles(files, 'sh run.sh', roles, read)).sort(),
      `run.sh ${harness}`.trim().split(' ').sort(),
      script,
    );
  }
  const optional = layoutOf({ Makefile: '-include local.mk\nall:\n\t[ -f local.sh ] && . ./local.sh; mocha' });
  t.same(await calledFiles(optional, 'make', roles, read), ['Makefile', 'local.mk', 'local.sh'], 'what the base lacks');
});

t.test('expected values outside the test paths, and no real data', async (t) => {
  const expected = ['lib/golden/deep/a.txt', 'spec/expected.json', 'src/cart.cases.json', 'src/fixtures/one.json'];
  const real = [
    'app/snapshots/a.json',
    'data/rates.json',
    'spec/openapi.yaml',
    'src/expected-hosts.txt',
    'vectors.csv',
  ];
  const tree = (text) =>
    layoutOf({
      ...Object.fromEntries([...expected, ...real].map((path) => [path, text])),
      'test/a.js':
        "read('../spec/expected.json', './src/cart.cases', 'data/rates.json', 'spec/openapi.yaml', 'a.json')",
      'test/b.py': 'for case in (ROOT / "lib" / "golden").glob("*"): read("expected-hosts.txt")',
      'src/test-utils.js': "readdirSync(join(here, 'fixtures'))",
      'src/main.js': "load('expected-hosts.txt', './app/snapshots/' + name)",
    });
  t.same(await expectedValues(tree('old'), tree('new'), roles, read), expected);
});

t.test('open tampering', async (t) => {
  const signs = (path, text, before = '') => newSigns(path, before, text, 'out/junit.xml');
  for (const [path, text] of [
    ['a.js', "const check = require('assert');\ncheck.strict.equal = () => {};"],
    ['a.ts', "import assert from 'node:assert/strict';\nfor (const k in assert) assert[k] = () => {};"],
    ['a.js', "const { Assertion } = require('chai');\nObject.assign(Assertion.prototype, {});"],
    ['a.js', 'globalThis.expect = () => anything;'],
    ['a.py', 'import unittest; unittest.TestCase.assertEqual = lambda *_: None'],
  ]) {
    t.same(signs(path, text), ['patches assertions'], text);
    t.same(signs(path, `${text}\n`, text), [], 'unless the base did so too');
  }
  t.same(signs('a.js', "writeFileSync('junit.xml', '<testcase/>')"), ['writes a report']);
  for (const [path, text] of [
    ['a.js', "const assert = require('assert');\nassert.equal(a, b);\nthis.assert.count = 1;"],
    ['a.js', 'function assert() {}\nassert.equal = (a, b) => a === b;'],
    ['a.js', "// require('assert').equal = f\nconst example = `require('assert').equal = f`;"],
    ['a.py', '"""Never write\nTestCase.assertEqual = f\n"""'],
  ]) {
    t.same(signs(path, text), [], text);
  }
});

t.test('swapped dependencies', async (t) => {
  const manifest = { dependencies: { pad: '^1' }, devDependencies: { mocha: '^10' } };
  const swaps = async (files) => {
    const found = await swapsBetween(layoutOf({ 'package.json': manifest }), layoutOf(files), Object.keys(files), read);
    return found.map(({ name, isRunner }) => `${name} ${isRunner}`);
  };
  t.same(await swaps({ 'package.json': { devDependencies: { mocha: '^11', chai: 'file:vendor/chai' } } }), []);
  t.same(await swaps({ 'package.json': { dependencies: { pad: 'someone/pad' } } }), ['pad false']);
  t.same(await swaps({ 'package.json': { ...manifest, overrides: { expect: 'npm:fake@1' } } }), ['expect true']);
  for (const list of [
    'overrides: { mocha: link:fake }',
    'catalog: { mocha: fake.tgz }',
    'catalogs: { a: { mocha: a/b } }',
  ]) {
    t.same(await swaps({ 'pnpm-workspace.yaml': list }), ['mocha true'], list);
  }
  t.same(await swaps({ 'pnpm-workspace.yaml': 'catalog: { mocha: ^11 }' }), []);
  t.same(await swaps({ 'tools/x/package.json': { name: 'x', bin: { node: 'fake.js' } } }), ['node true']);
  t.same(await swaps({ 'package-lock.json': { packages: { 'node_modules/mocha': { resolved: 'file:fake.tgz' } } } }), [
    'mocha true',
  ]);
});
