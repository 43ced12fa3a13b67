import { homedir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { TEXT_COMMANDS } from '../allowed-commands.js';
import type { Preset } from './preset.js';

export const gemini: Preset = {
  headless: [],
  jsonOutput: [{ words: ['--output-format', 'stream-json'], unless: ['--output-format', '-o'] }],
  worksElsewhere: ['--worktree', '-w'],
  flags({ commands, root }, saveFile) {
    // Only a policy file can allow a command with a redirection, as in `npm test 2>&1`.
    const rule = {
      toolName: 'run_shell_command',
      commandPrefix: [...commands, ...TEXT_COMMANDS],
      allowRedirection: true,
      decision: 'allow',
      priority: 0,
    };
    // The flag takes the place of the user's own policies, so they are named again.
    const userPolicies = join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'policies');
    return [
      { words: root ? ['--include-directories', root] : [] },
      { words: ['--skip-trust'], unless: ['--skip-trust'] },
      { words: ['--policy', saveFile('gemini-policy.toml', stringify({ rule: [rule] })), '--policy', userPolicies] },
      { words: ['--approval-mode', 'auto_edit'], unless: ['--approval-mode', '--yolo', '-y'] },
    ];
  },
};
