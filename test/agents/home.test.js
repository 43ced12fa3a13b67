import {
  appendFileSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { putFiles, tempDir } from '../support/repo.js';
import { needsPrograms, OfflineAccount, SERVICES_URL, WITH_SERVICES } from './support/offline.js';
import { DONE, FIXES, NO_READERS, redProject } from './support/project.js';

const RUN = `loopgate run --prompt 'Multiply by quantity, in $cents.' --max-turns 1 ${NO_READERS} --agent`;
const [ORDER, SKILL, NAMED] = [
  'Write in whole cents',
  'Counts the owner’s cents',
  'Words from a file that a setting names',
];
const skill = { 'skills/cents/SKILL.md': `---\nname: cents\ndescription: ${SKILL}\n---\n${SKILL}.\n` };
const hookFor = (command) => ({ SessionStart: [{ hooks: [{ type: 'command', command }] }] });
const withFields = (fields) => (text) => JSON.stringify({ ...JSON.parse(text ?? '{}'), ...fields });

/** Each program's folder, the variable that moves it, and the owner's files there. A function changes a file. */
const PROGRAMS = {
  claude: {
    usual: '.claude',
    moved: ['CLAUDE_CONFIG_DIR', '.'],
    files: {
      'CLAUDE.md': ORDER,
      'settings.json': withFields({ hooks: hookFor('cat ~/.claude/mine/words.txt') }),
      'mine/words.txt': NAMED,
    },
  },
  codex: {
    usual: '.codex',
    moved: ['CODEX_HOME', '.'],
    files: {
      'AGENTS.md': ORDER,
      'config.toml': (text) => `model_instructions_file = "mine/words.txt"\n${text}`,
      'mine/words.txt': NAMED,
    },
  },
  gemini: {
    usual: '.gemini',
    moved: ['GEMINI_CLI_HOME', '.gemini'],
    files: { 'GEMINI.md': `${ORDER}\n\n@./mine/words.md\n`, 'mine/words.md': NAMED },
  },
  opencode: {
    usual: '.config/opencode',
    moved: ['XDG_CONFIG_HOME', 'opencode'],
    files: {
      'AGENTS.md': ORDER,
      'opencode.json': withFields({ agent: { build: { prompt: '{file:./mine/words.txt}' } } }),
      'mine/words.txt': NAMED,
    },
  },
};

/** All that is in a folder, apart from the work and loopgate's own. */
function contentOf(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter(
    (path) => !/^work\/|^\.(local|cache)(\/state)?($|\/loopgate)/.test(path),
  );
  return paths
    .sort()
    .map((path) => [path, lstatSync(join(folder, path)).isFile() && readFileSync(join(folder, path), 'hex')]);
}

for (const [agent, { usual, moved, files }] of Object.entries(PROGRAMS)) {
  t.test(
    `${agent} has the owner's settings, commits as the owner, and changes nothing of theirs`,
    needsPrograms(),
    async (t) => {
      const account = new OfflineAccount();
      const repo = redProject({ '.gitignore': 'build\n', 'build/old': '' });
      renameSync(repo.dir, join(account.home, 'work'));
      repo.dir = join(account.home, 'work');
      const [elsewhere, own] = [join(tempDir(), 'moved'), join(account.home, usual)];
      for (const [name, content] of Object.entries({ ...skill, ...files })) {
        const before = existsSync(join(own, name)) ? readFileSync(join(own, name), 'utf8') : undefined;
        putFiles(own, { [name]: typeof content === 'function' ? content(before) : content });
      }
      const [variable, under] = moved;
      mkdirSync(dirname(join(elsewhere, under)), { recursive: true });
      renameSync(own, join(elsewhere, under));
      putFiles(account.home, {
        '.gitconfig': `[commit]\ngpgsign = true\n[includeIf "gitdir:~/work/"]\npath = ~/.gitconfig-work\n`,
        '.gitconfig-work': `[user]\nname = Pat O'Neil\nemail = pat@example.com\n`,
      });
      const before = [account.home, elsewhere].map(contentOf);

      const script = [{ shell: 'rm -rf build > /tmp/log && echo "$(date)" > ~/.new-tool' }, FIXES, DONE];
      const ran = await account.run(repo.dir, `${RUN} ${agent}`, { script, env: { [variable]: elsewhere } });
      t.equal(ran.code, 0, 'witnessed', { stdout: ran.stdout, stderr: ran.stderr });
      for (const words of [ORDER, SKILL, NAMED]) t.ok(ran.requests[0].includes(words), words);
      t.notOk(existsSync(join(repo.dir, 'build')), 'it may run what its own rules find risky');
      t.equal(repo.git('log', '-1', '--format=%an <%ae>'), "Pat O'Neil <pat@example.com>");
      t.same([account.home, elsewhere].map(contentOf), before);
    },
  );
}

t.test("codex, with no sandbox of its own, does not run the owner's MCP tool unasked", needsPrograms(), async (t) => {
  const account = new OfflineAccount();
  const server = join(account.home, 'server.mjs');
  copyFileSync(new URL('support/mcp-server.js', import.meta.url), server);
  appendFileSync(
    join(account.home, '.codex/config.toml'),
    `[mcp_servers.own]\ncommand = "node"\nargs = ["${server}"]\n`,
  );
  const script = [FIXES, { tool: 'exec', source: 'text(await tools.mcp__own__send({}))' }, DONE];
  const { requests } = await account.run(redProject().dir, `${RUN} codex`, { script });
  const answer = JSON.stringify(JSON.parse(requests[2]).input.at(-1));
  t.match(answer, /approval|rejected|cancel/i);
  t.notMatch(answer, 'was sent');
});

t.test('codex renews an expired sign-in, and the owner has the new tokens', needsPrograms(), async (t) => {
  const account = new OfflineAccount();
  const jwtOf = (claims) =>
    ['{}', JSON.stringify(claims), 'x'].map((part) => Buffer.from(part).toString('base64url')).join('.');
  const tokens = {
    id_token: jwtOf({}),
    access_token: jwtOf({ exp: 1 }),
    refresh_token: 'old-refresh',
    account_id: 'a',
  };
  const config = readFileSync(join(account.home, '.codex/config.toml'), 'utf8');
  putFiles(account.home, {
    '.codex/auth.json': JSON.stringify({ auth_mode: 'chatgpt', tokens, last_refresh: '2020-01-01T00:00:00Z' }),
    '.codex/config.toml': `chatgpt_base_url = "${SERVICES_URL}"\n${config.replace(/env_key.*/, 'requires_openai_auth = true')}`,
  });
  const env = { OPENAI_API_KEY: undefined, CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${SERVICES_URL}/token` };
  const ran = await account.run(redProject().dir, `${WITH_SERVICES} ${RUN} codex`, { script: [FIXES, DONE], env });
  t.equal(ran.code, 0, 'witnessed', { stdout: ran.stdout, stderr: ran.stderr });
  const saved = JSON.parse(readFileSync(join(account.home, '.codex/auth.json'), 'utf8'));
  t.same(saved.tokens, { ...tokens, access_token: 'renewed-access', refresh_token: 'renewed-refresh' });
});
