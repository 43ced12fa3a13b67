import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { type Fields, fieldsOf } from '../../validation/json.js';
import { problem } from './check.js';
import type { ToolChecks } from './tool-checks.js';

export const codex: ToolChecks = {
  install: (folder) => `codex plugin marketplace add ${folder} && codex plugin add loopgate@loopgate`,
  needsRoot: false,
  async hasPlugin() {
    const plugins = Object.entries(fieldsOf((await userConfig()).plugins));
    return plugins.some(([name, plugin]) => name.startsWith('loopgate@') && fieldsOf(plugin).enabled !== false);
  },
  async obstacles({ root, mainRoot }, hasPlugin) {
    const { features, hooks } = await userConfig();
    const trusted = Object.entries(fieldsOf(fieldsOf(hooks).state))
      .filter(([, state]) => fieldsOf(state).trusted_hash && fieldsOf(state).enabled !== false)
      .map(([key]) => key);
    const isTrusted = (source: string, event: string): boolean =>
      trusted.some((key) => key.startsWith(source) && key.includes(`:${event}:`));
    const isReviewed = hasPlugin
      ? isTrusted('loopgate@', 'stop') && isTrusted('loopgate@', 'user_prompt_submit')
      : [root, mainRoot].some((folder) => isTrusted(join(folder, '.codex/hooks.json'), 'stop'));
    return [
      fieldsOf(features).hooks === false &&
        problem('Its settings turn every hook off.', 'Run `codex features enable hooks`.'),
      !isReviewed &&
        problem(
          'The hook has not been reviewed, so `codex exec` skips it without a word.',
          'Start `codex` here once, and trust the hook when it asks, or with /hooks.',
        ),
    ];
  },
};

async function userConfig(): Promise<Fields> {
  const file = join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'config.toml');
  return readFile(file, 'utf8')
    .then((text) => parse(text))
    .catch(() => ({}));
}
