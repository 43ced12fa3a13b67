import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { parse } from 'yaml';
import { PROJECT, SCRIPT } from '#src/cli/demo/project.js';
import { configText } from '#src/cli/init/config-text.js';
import { installHook } from '#src/cli/init/install-hook.js';
import { Project } from '#src/cli/init/project.js';
import { findRecipes } from '#src/cli/init/recipes.js';
import { loadConfig } from '#src/config/load.js';
import { TestRepo, tempDir } from '../support/repo.js';
import { loopgate, project, RED, scriptedAgent, TESTS } from './support.js';

const manifest = (test, ...libraries) => ({
  'package.json': JSON.stringify({
    scripts: { test },
    devDependencies: Object.fromEntries(libraries.map((name) => [name, '*'])),
  }),
});
const textOf = (dir, path) => readFileSync(join(dir, path), 'utf8');

t.test('each runner is found, and its recipe is a valid config', async (t) => {
  const cases = [
    [manifest('node --test test/'), { setup: undefined, command: /^NODE_OPTIONS=.*junit.* npm test$/ }],
    [
      manifest('node --test --test-reporter spec t/*.js'),
      { command: /node --test --test-reporter=spec .*=junit\.xml t\/\*\.js$/ },
    ],
    [
      { ...manifest('tsc && vitest', 'vitest'), 'package-lock.json': '' },
      { setup: /^npm ci$/, command: /^npm test -- --run/ },
    ],
    [
      { ...manifest('mocha && eslint .', 'mocha'), 'pnpm-lock.yaml': '' },
      { setup: /^pnpm install/, command: /^npx mocha/ },
    ],
    [manifest('jest', 'jest'), { setup: /&& npm install .* jest-junit$/, junit: 'junit.xml' }],
    [manifest('jest', 'jest', 'jest-junit'), { command: /--reporters=jest-junit$/ }],
    [manifest('tap', 'tap'), { command: /--reporter=junit/ }],
    [
      { 'tests/test_a.py': '', 'requirements.txt': 'six', 'src/a.py': '' },
      { setup: /-r requirements.txt$/, env: { PYTHONPATH: 'src' } },
    ],
    [
      { 'pyproject.toml': '[project.optional-dependencies]\ntest = ["six"]' },
      { setup: /-e '\.\[test\]'$/, setup_inputs: undefined },
    ],
    [{ 'pyproject.toml': '', 'uv.lock': '' }, { setup: /^uv sync/ }],
    [{ 'go.mod': '', 'test/helper.js': '' }, { command: /gotestsum/ }],
  ];
  for (const [files, expected] of cases) {
    const [{ tests }] = await findRecipes(new Project(tempDir(files), Object.keys(files)));
    t.match(tests, expected, tests.command);
    const file = join(tempDir({ 'loopgate.yaml': configText('2024', tests) }), 'loopgate.yaml');
    t.same((await loadConfig({ file })).repos[2024].tests, tests);
  }
  t.same(await findRecipes(new Project(tempDir(), ['README.md'])), []);
  t.same(parse(configText('app')).repos, { app: { path: '.' } });
});

t.test('a hook is added once, and the rest of the settings stay as they were written', async (t) => {
  const theirs =
    '{\n\t// mine\n\t"env": { "A": "1" },\n\t"hooks": {\n\t\t"Stop": [{ "hooks": [{ "command": "say done" }] }]\n\t}\n}\n';
  const dir = tempDir({ '.claude/settings.json': `\uFEFF${theirs}`, '.codex/hooks.json': '{\n"hooks": oops' });
  const setup = { program: 'loopgate', seconds: 100 };
  t.same([await installHook(dir, 'claude', setup), await installHook(dir, 'claude', setup)], [true, false]);
  const ours = (tool, timeout) => ({
    hooks: [{ type: 'command', command: `loopgate hook ${tool} --timeout 100`, timeout }],
  });
  t.same(JSON.parse(textOf(dir, '.claude/settings.json').replace('\t// mine\n', '')), {
    env: { A: '1', CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: '1000' },
    hooks: { Stop: [{ hooks: [{ command: 'say done' }] }, ours('claude', 130)] },
  });
  t.match(textOf(dir, '.claude/settings.json'), '\t// mine\n');

  await installHook(dir, 'gemini', setup);
  t.same(JSON.parse(textOf(dir, '.gemini/settings.json')), { hooks: { AfterAgent: [ours('gemini', 130_000)] } });
  await installHook(dir, 'cursor', { ...setup, snapshot: true });
  t.match(JSON.parse(textOf(dir, '.cursor/hooks.json')), {
    version: 1,
    hooks: { stop: [{ command: /--snapshot$/, loop_limit: null }] },
  });
  await t.rejects(installHook(dir, 'codex', setup), /not valid JSON .* line 2/);
  t.equal(textOf(dir, '.codex/hooks.json'), '{\n"hooks": oops');
});

t.test('init and then run, on a Node project', async (t) => {
  const repo = new TestRepo({ ...PROJECT, ...manifest('node --test') });
  const env = { XDG_CACHE_HOME: tempDir() };
  const first = await loopgate(join(repo.dir, 'test'), ['init', '--sandbox', 'none'], { env });
  t.match(first, {
    code: 0,
    stdout: /Wrote loopgate.yaml for node --test.*NOT_YET.*multiplies.*no error.*run --criterion tests-pass/s,
  });
  t.equal(repo.git('status', '--porcelain'), '?? loopgate.yaml');
  t.same(readdirSync(join(env.XDG_CACHE_HOME, 'loopgate')), ['runs']);
  const fix = tempDir(SCRIPT.at(-1).commit.files);
  const agent = scriptedAgent(`cp '${fix}/cart.js' .; git commit -qam 'fix: count quantities'`);
  t.match(
    await loopgate(repo.dir, ['run', '--criterion', 'tests-pass', '--prompt', 'Fix it.', ...agent.command], { env }),
    {
      code: 0,
    },
  );
});

t.test('init keeps a config that is there, and says when its tests cannot start', async (t) => {
  const repo = project(RED, {
    repos: { app: { path: '.', tests: { ...TESTS, command: 'no-such-runner', timeout_seconds: 900 } } },
  });
  t.match(await loopgate(repo.dir, ['init', '--hook', 'codex']), {
    code: 2,
    stdout: /Kept loopgate.yaml.*REFUSED.*no-such-runner/s,
  });
  t.equal(repo.git('status', '--porcelain'), '?? .codex/');
  t.ok(JSON.parse(textOf(repo.dir, '.codex/hooks.json')).hooks.Stop[0].hooks[0].timeout > 5 * 900);
});

t.test('init says when the report is not where the config looks for it', async (t) => {
  const repo = project(RED, { repos: { app: { path: '.', tests: { ...TESTS, junit: 'elsewhere.xml' } } } });
  const { stdout } = await loopgate(repo.dir, ['init']);
  t.match(stdout, /elsewhere\.xml.*correct `command` or `junit`/s);
  t.notMatch(stdout, /no error/);
});
