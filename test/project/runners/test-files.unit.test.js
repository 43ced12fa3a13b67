import t from 'tap';
import { runnersOf } from './support.js';

const scripts = (listed, rest) => ({ 'package.json': { scripts: listed, ...rest } });
const filled = (paths, text = '') => Object.fromEntries(paths.split(' ').map((path) => [path, text]));

t.test('a runner is recognised through wrappers and scripts, and not by its name alone', async (t) => {
  const rows = [
    ['CI=1 npx --no-install vitest run', {}, 'vitest'],
    ['npm test', scripts({ pretest: 'xo', test: 'npm run unit && tsd', unit: 'c8 --100 ava' }), 'ava'],
    ['yarn test', scripts({ test: 'run-s "test:*"', 'test:a': 'mocha -R tap', 'test:b': 'jest' }), 'mocha jest'],
    ['node --experimental-vm-modules node_modules/jest/bin/jest.js', {}, 'jest'],
    ['sh check.sh', { 'check.sh': '# not jest\nset -e\nexec node --test --test-reporter tap' }, 'node'],
    ['make test', { Makefile: 'test: build\n\t@go test ./...\nbuild:\n\tgo build\nother:\n\tpytest\n' }, 'go'],
    ['uv run python -m pytest 2>&1 | tee log', {}, 'pytest'],
    ['cargo +stable nextest run', {}, 'cargo'],
    ['./mvnw -q test; bun test', {}, 'maven bun'],
    ['eslint --env mocha . && npm install jest && node test/jest.js && echo "a; ava"', {}, ''],
    ['npm test', scripts({ test: 'npm test -- x' }), ''],
  ];
  for (const [command, files, names] of rows) {
    t.equal((await runnersOf(command, files)).runners.names.join(' '), names, command);
  }
  t.same((await runnersOf('./run', {}, { runner: 'pytest' })).runners.names, ['pytest']);
  await t.rejects(runnersOf('./run', {}, { runner: 'py' }), /tests.runner must be one of ava, .* and is "py"/);
});

t.test('test files are those that the runner would pick up', async (t) => {
  const rows = [
    ['node --test', {}, 'src/slug-test.js test/a/b.mjs test-x.js', 'src/latest.js src/slug.js node_modules/a/test.js'],
    ['node --test --import ./src/env.js checks/*.js', {}, 'checks/a.js', 'src/env.js src/a.test.js'],
    ['node --test --test-reporter=junit test/*.js', {}, 'test/a.js', 'spec/a.test.js'],
    ['cd app && node --test lib', {}, 'app/lib/a_test.js', 'app/lib/a.js lib/a_test.js'],
    ['ava', {}, 'test.js src/test-a.js test/a.js', 'test/_db.js test/helpers/a.js test/a.ts index.js'],
    [
      'ava',
      { 'ava.config.js': "export default { files: ['checks/**', '!checks/slow'] };" },
      'checks/a.js',
      'checks/slow/a.js test.js',
    ],
    [
      'mocha -r src/env.js',
      { '.mocharc.yml': 'spec: checks\nrecursive: true' },
      'checks/a/b.js',
      'src/env.js test/a.js',
    ],
    ['mocha', {}, 'test/a.js', 'test/deep/a.js'],
    ['tap', {}, 'test/a.js src/a.spec.ts', 'test/fixtures/a.js src/a.js'],
    ['jest', { 'package.json': { jest: { testRegex: '\\.check\\.js$' } } }, 'src/a.check.js', 'src/a.test.js'],
    ['jest', { 'jest.config.js': "module.exports = { testMatch: ['<rootDir>/qa/*.js'] };" }, 'qa/a.js', 'src/qa/a.js'],
    [
      'vitest',
      {
        'vite.config.ts':
          "export default defineConfig({ test: { coverage: { include: ['src/**'] }, include: ['qa/*.ts'] } });",
      },
      'qa/a.ts',
      'src/a.ts',
    ],
    ['pytest', { 'setup.cfg': '[tool:pytest]\r\npython_files =\r\n  check_*.py\r\n' }, 'app/check_a.py', 'app/a.py'],
    ['pytest --cov app qa/smoke.py::test_a', {}, 'qa/smoke.py', 'app/a.py app/test_a.py'],
    ['pytest --doctest-modules app.py', {}, '', 'app.py'],
    ['go test ./...', {}, 'a/a_test.go', 'a/a.go vendor/x/x_test.go'],
    ['cargo test', { 'Cargo.toml': '[[test]]\nname = "qa"\npath = "qa/all.rs"' }, 'qa/all.rs tests/a.rs', 'src/lib.rs'],
    [
      'npm test --workspaces',
      { ...scripts({}, { workspaces: ['p/*'] }), 'p/a/package.json': { scripts: { test: 'node --test' } } },
      'p/a/x-test.js',
      'x-test.js',
    ],
  ];
  for (const [command, settings, tests, others] of rows) {
    const paths = `${tests} ${others}`.trim();
    const { runners } = await runnersOf(command, { ...filled(paths), ...settings });
    t.equal(paths.split(' ').filter(runners.isTestFile).join(' '), tests, command);
  }
});

t.test('a pattern that would never finish matches nothing', async (t) => {
  const { runners } = await runnersOf('jest', { 'package.json': { jest: { testRegex: '(a+)+$' } } });
  t.equal(runners.isTestFile(`${'a'.repeat(60)}.js`), false);
});

t.test('a run of some files leaves out the other tests, and keeps what those need', async (t) => {
  const leftOut = async (command, files, wanted) => {
    const { runners, layout } = await runnersOf(command, files);
    const fewer = await runners.only(wanted, layout);
    return fewer && [...layout.keys()].filter((path) => !fewer.has(path)).join(' ');
  };
  const tests = {
    ...filled('test/a.test.js test/b.test.js test/c.test.js qa/d.test.js'),
    'test/helper.js': 'exports.x = 1;',
  };
  t.equal(await leftOut('node --test', tests, ['test/b.test.js']), 'test/a.test.js test/c.test.js qa/d.test.js');
  t.equal(await leftOut('node --test test/*.js qa/*.js', tests, ['test/b.test.js']), 'test/a.test.js test/c.test.js');
  const loading = { ...tests, 'test/b.test.js': "require('./c.test.js');" };
  t.equal(await leftOut('node --test test', loading, ['test/b.test.js']), 'test/a.test.js');
  t.equal(
    await leftOut('go test ./...', filled('a/a_test.go a/b_test.go b/c_test.go'), ['a/a_test.go']),
    'b/c_test.go',
  );
  t.equal(
    await leftOut('npm test', { ...tests, ...scripts({ test: 'jest' }) }, ['test/a.test.js']),
    'test/b.test.js test/c.test.js qa/d.test.js',
  );
  t.equal(await leftOut('python3 -m pytest', filled('test_a.py test_b.py conftest.py'), ['test_a.py']), 'test_b.py');
  t.equal(await leftOut('./unknown', tests, ['test/b.test.js']), undefined);
  t.equal(await leftOut('node --test', tests, ['src/a.js']), undefined);
});
