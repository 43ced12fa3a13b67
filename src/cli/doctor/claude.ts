import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Fields, fieldsOf } from '../../validation/json.js';
import { readSettings } from '../hook/settings.js';
import { CLAUDE_CAP_VARIABLE, CLAUDE_DEFAULT_CAP } from '../hook/tools.js';
import { problem, warning } from './check.js';
import type { HookPlaces, ToolChecks } from './tool-checks.js';

export const claude: ToolChecks = {
  install: (folder) => `claude plugin marketplace add ${folder} && claude plugin install loopgate@loopgate`,
  needsRoot: true,
  async hasPlugin(places) {
    const plugins = merged(await settingsOf(places), 'enabledPlugins');
    return Object.entries(plugins).some(([name, isOn]) => name.startsWith('loopgate@') && isOn);
  },
  async obstacles(places) {
    const settings = await settingsOf(places);
    const cap = merged(settings, 'env')[CLAUDE_CAP_VARIABLE] ?? process.env[CLAUDE_CAP_VARIABLE];
    return [
      settings.findLast((one) => 'disableAllHooks' in one)?.disableAllHooks === true &&
        problem('Its settings turn every hook off.', 'Remove `disableAllHooks` from them.'),
      cap === undefined &&
        warning(
          `It gives up after ${CLAUDE_DEFAULT_CAP} blocks with no tool used in between.`,
          `Add "env": {"${CLAUDE_CAP_VARIABLE}": "1000"} to ${userFile()}.`,
        ),
    ];
  },
};

function userFile(): string {
  return join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json');
}

/** A later one wins. */
async function settingsOf({ root, projectSettings }: HookPlaces): Promise<Fields[]> {
  const local = await readSettings(join(root, '.claude/settings.local.json'));
  return [await readSettings(userFile()), projectSettings, local];
}

function merged(settings: Fields[], key: string): Fields {
  return Object.assign({}, ...settings.map((one) => fieldsOf(one[key])));
}
