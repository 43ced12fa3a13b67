import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { needs } from '../../support/needs.js';
import { putFiles, tempDir } from '../../support/repo.js';

export const PACKAGE = fileURLToPath(new URL('../../..', import.meta.url));
const PROGRAMS = process.env.AGENT_PROGRAMS ?? join(homedir(), '.cache/loopgate-agent-programs');
const MODEL = fileURLToPath(new URL('scripted-model.js', import.meta.url));
// Each command has a network of its own, so the port is always free.
const PORT = 9400;
const MODEL_URL = `http://127.0.0.1:${PORT}`;
export const SERVICES_URL = `http://127.0.0.1:${PORT + 1}`;
/** Put before a command, it serves a package registry and a token service at `SERVICES_URL`. */
export const WITH_SERVICES = `'${process.execPath}' '${fileURLToPath(new URL('mock-services.js', import.meta.url))}' ${PORT + 1}`;
const AS_THIS_USER = process.getuid() === 0 ? '' : ' --map-current-user';
const [LAUNCHER, ...NAMESPACES] = [
  'setpriv --pdeathsig KILL',
  // With its own process ids, no daemon outlives the command. Under bubblewrap's /proc, no sandbox could start inside.
  `unshare --pid --fork --mount-proc --kill-child${AS_THIS_USER}`,
  'bwrap --dev-bind / / --unshare-net',
].flatMap((line) => line.split(' '));

export const needsPrograms = () =>
  needs(
    'a network namespace (bubblewrap, util-linux) with the programs of .ci/install-agents',
    existsSync(join(PROGRAMS, 'installed')) && spawnSync(LAUNCHER, [...NAMESPACES, 'true']).status === 0,
  );

const HOME_FILES = {
  '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n',
  '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
[model_providers.scripted]
name = "scripted"
base_url = "${MODEL_URL}/v1"
wire_api = "responses"
env_key = "OPENAI_API_KEY"
`,
  '.gemini/settings.json': JSON.stringify({
    security: { auth: { selectedType: 'gemini-api-key' } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false },
  }),
  '.config/opencode/opencode.json': JSON.stringify({
    model: 'anthropic/scripted',
    provider: {
      anthropic: { options: { baseURL: `${MODEL_URL}/v1` }, models: { scripted: { cost: { input: 3, output: 15 } } } },
    },
  }),
  'tmp/.keep': '',
  // The gate runs on the Node under test, and the agent programs on theirs.
  'bin/loopgate': `#!/bin/sh\nexec '${process.execPath}' '${join(PACKAGE, 'dist/bin/loopgate.js')}' "$@"\n`,
};

/** A new user's account, in which the real agent programs can reach nothing but a scripted model. */
export class OfflineAccount {
  constructor(home = tempDir(HOME_FILES)) {
    this.home = home;
    chmodSync(join(home, 'bin/loopgate'), 0o755);
    this.env = {
      HOME: home,
      TMPDIR: join(home, 'tmp'),
      PATH: `${home}/bin:${PROGRAMS}/node_modules/.bin:${PROGRAMS}/node/bin:/usr/bin:/bin`,
      DBUS_SYSTEM_BUS_ADDRESS: process.env.DBUS_SYSTEM_BUS_ADDRESS,
      ANTHROPIC_BASE_URL: MODEL_URL,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      OPENAI_API_KEY: 'dummy',
      GOOGLE_GEMINI_BASE_URL: MODEL_URL,
      GEMINI_API_KEY: 'dummy',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
    };
  }

  /** Runs a line of shell while the model follows `script`. `requests` are those that took a step of it. */
  async run(cwd, line, { script = [{ text: 'Hello.' }], env, input = '' } = {}) {
    const dir = tempDir();
    putFiles(dir, { script: JSON.stringify(script), log: '' });
    const model = [process.execPath, MODEL, String(PORT), join(dir, 'script'), join(dir, 'log')];
    const child = spawn(LAUNCHER, [...NAMESPACES, ...model, 'sh', '-c', line], { cwd, env: { ...this.env, ...env } });
    child.stdin.on('error', () => {}).end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    const log = readFileSync(join(dir, 'log'), 'utf8').split('\n').filter(Boolean).map(JSON.parse);
    const requests = log.filter(({ offered }) => offered.length > 0).map(({ request }) => request);
    return { code, stdout, stderr, requests, log };
  }
}
