import { TEXT_COMMANDS } from '../allowed-commands.js';
import type { Preset } from './preset.js';

export const opencode: Preset = {
  headless: ['run'],
  jsonOutput: [{ words: ['--format', 'json'], unless: ['--format'] }],
  worksElsewhere: ['--attach'],
  flags: () => [],
  // It has no flag for rights, and by default runs any command.
  env({ commands }) {
    const allowed = [...commands, ...TEXT_COMMANDS].map((command) => [`${command} *`, 'allow']);
    const bash = Object.fromEntries([['*', 'deny'], ...allowed]);
    return { OPENCODE_PERMISSION: JSON.stringify({ edit: 'allow', bash, webfetch: 'deny' }) };
  },
};
