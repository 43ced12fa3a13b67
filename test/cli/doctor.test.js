import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import t from 'tap';
import { freePort } from '../support/mock.js';
import { putFiles, tempDir } from '../support/repo.js';
import { loopgate, project, RED, service, TESTS } from './support.js';

const hookFor = (tool, event) =>
  JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: 'command', command: `loopgate hook ${tool}` }] }] } });
const HOOKS = {
  '.claude/settings.json': hookFor('claude', 'Stop'),
  '.codex/hooks.json': hookFor('codex', 'Stop'),
  '.gemini/settings.json': hookFor('gemini', 'AfterAgent'),
};

/** Runs doctor for a user whose home folder holds `files`. */
async function doctor(cwd, { files, env, flags = ['--no-try'] } = {}) {
  const HOME = tempDir({ 'bin/loopgate': '', ...files });
  chmodSync(join(HOME, 'bin/loopgate'), 0o755);
  const unset = { CLAUDE_CONFIG_DIR: '', CODEX_HOME: '', GEMINI_CLI_HOME: '', GEMINI_CLI_TRUST_WORKSPACE: '' };
  const all = { HOME, PATH: join(HOME, 'bin') + delimiter + process.env.PATH, ...unset, ...env };
  const { code, stdout } = await loopgate(cwd, ['doctor', '--json', ...flags], { env: all });
  const found = JSON.parse(stdout).checks.filter(({ status }) => status === 'problem');
  return { code, problems: found.map(({ subject, detail, remedy }) => `${subject}: ${detail} ${remedy}`) };
}

t.test('it finds each hook that would not be loaded, and none once the remedies are followed', async (t) => {
  const repo = project({ ...RED, 'docs/a.md': '' });
  const { env } = await service(t, repo);
  const worktree = tempDir();
  repo.git('worktree', 'add', '--quiet', '--detach', worktree);
  putFiles(repo.dir, HOOKS);
  t.match(await doctor(join(repo.dir, 'docs'), { env }), {
    code: 1,
    problems: [
      /^Claude Code: Started in this subfolder.*claude plugin install/,
      /^Claude Code: The hook is not committed/,
      /^Codex: The hook is not committed/,
      /^Codex: The hook has not been reviewed.*\/hooks/,
      /^Gemini CLI: Started in this subfolder/,
      /^Gemini CLI: The hook is not committed/,
      /^Gemini CLI: .*--skip-trust.*GEMINI_CLI_TRUST_WORKSPACE/,
    ],
  });
  t.match((await doctor(worktree, { env })).problems, [/^Claude Code: This worktree lacks the hook/]);

  repo.commit('Add the hooks');
  const files = {
    '.codex/config.toml': `[hooks.state."${repo.dir}/.codex/hooks.json:stop:0:0"]\ntrusted_hash = "sha256:1"\n`,
    '.gemini/trustedFolders.json': JSON.stringify({ [repo.dir]: 'TRUST_FOLDER' }),
  };
  t.same(await doctor(repo.dir, { env, files, flags: [] }), { code: 0, problems: [] });
  const unknown = await doctor(repo.dir, { env: { ...env, LOOPGATE_GOAL: 'typo' }, files });
  t.match(unknown.problems, [/^goal: typo.*unknown/]);
});

t.test("it reads a hook's command as a shell does", async (t) => {
  const { env } = await service(t, project());
  const problemsWith = async (program) => {
    const settings = HOOKS['.claude/settings.json'].replace('loopgate', program);
    return (await doctor(project({ '.claude/settings.json': settings }).dir, { env })).problems.join();
  };
  t.notMatch(await problemsWith('$CLAUDE_PROJECT_DIR/tools/loopgate'), 'not found');
  t.match(await problemsWith('CI=1 no-loopgate'), 'The hook runs no-loopgate, which is not found.');
});

t.test('it finds a plugin that cannot work', async (t) => {
  const files = {
    '.claude/settings.json': '{"enabledPlugins": {"loopgate@loopgate": true}, "disableAllHooks": true}',
    '.codex/config.toml': '[plugins."loopgate@loopgate"]\nenabled = true\n',
  };
  t.match((await doctor(project().dir, { files })).problems, [/^Claude Code: .*disableAllHooks/, /^Codex: .*reviewed/]);
});

t.test('it finds a broken config, service or test command', async (t) => {
  t.match((await doctor(project(RED, { sandbx: 1 }).dir)).problems, [/^config: .*sandbx/]);
  const env = { LOOPGATE_URL: `http://127.0.0.1:${await freePort()}` };
  t.match((await doctor(project().dir, { env })).problems, [/^service: .*loopgate serve/]);
  const repo = project(RED, { repos: { app: { path: '.', tests: { ...TESTS, command: 'no-such-runner' } } } });
  t.match(await doctor(repo.dir, { flags: [] }), { code: 1, problems: [/^tests: .*`command`/] });
});
