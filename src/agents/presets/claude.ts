import type { Preset } from './preset.js';

export const claude: Preset = {
  headless: ['-p', '--print'],
  jsonOutput: [{ words: ['--output-format', 'stream-json', '--verbose'], unless: ['--output-format'] }],
  worksElsewhere: ['--worktree', '-w', '--bg', '--background', '--cloud'],
  flags: ({ commands, root }) => [
    { words: root ? ['--add-dir', root] : [] },
    { words: ['--allowedTools', ...commands.map((command) => `Bash(${command} *)`)] },
    // Work in a worktree of its own would never reach the checkout that is judged.
    { words: ['--disallowedTools', 'EnterWorktree'] },
    { words: ['--permission-mode', 'acceptEdits'], unless: ['--permission-mode', '--dangerously-skip-permissions'] },
  ],
};
