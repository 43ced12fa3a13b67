import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fieldsOf, listOf, textOf } from '../../validation/json.js';
import { readSettings } from '../hook/settings.js';
import { problem, warning } from './check.js';
import type { ToolChecks } from './tool-checks.js';

export const gemini: ToolChecks = {
  install: (folder) => `gemini extensions install ${folder}/plugins/gemini`,
  needsRoot: true,
  async hasPlugin({ root }) {
    const { loopgate } = await readSettings(userFile('extensions/extension-enablement.json'));
    const rules = listOf(fieldsOf(loopgate).overrides).map(textOf);
    const rule = rules.findLast((one) => `${root}/`.startsWith(one.replace(/^!|\*$/g, '')));
    return existsSync(userFile('extensions/loopgate')) && !rule?.startsWith('!');
  },
  async obstacles({ root, projectSettings }, hasPlugin) {
    const user = await readSettings(userFile('settings.json'));
    const isOn = fieldsOf(projectSettings.hooksConfig).enabled ?? fieldsOf(user.hooksConfig).enabled;
    const asksForTrust = fieldsOf(fieldsOf(user.security).folderTrust).enabled !== false;
    const remedy = 'Trust the folder when `gemini` asks, or set GEMINI_CLI_TRUST_WORKSPACE=true.';
    const untrusted = "This folder is not trusted, so the project's hook is not loaded, even with --skip-trust.";
    return [
      isOn === false && problem('Its settings turn every hook off.', 'Remove `hooksConfig.enabled` from them.'),
      asksForTrust &&
        !(await isTrusted(root)) &&
        (hasPlugin ? warning('This folder is not trusted yet.', remedy) : problem(untrusted, remedy)),
    ];
  },
};

function userFile(path: string): string {
  return join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', path);
}

/** The rule for the nearest folder decides. */
async function isTrusted(root: string): Promise<boolean> {
  if (process.env.GEMINI_CLI_TRUST_WORKSPACE === 'true') return true;
  const [nearest] = Object.entries(await readSettings(userFile('trustedFolders.json')))
    .map(([path, level]) => ({ folder: level === 'TRUST_PARENT' ? dirname(path) : path, level }))
    .filter(({ folder }) => join(root, '/').startsWith(join(folder, '/')))
    .sort((a, b) => b.folder.length - a.folder.length);
  return nearest !== undefined && nearest.level !== 'DO_NOT_TRUST';
}
