import type { Preset } from './preset.js';

const SANDBOX_FLAGS = ['--sandbox', '-s', '--approve-for-me', '--dangerously-bypass-approvals-and-sandbox', '--yolo'];

export const codex: Preset = {
  headless: ['exec', 'e'],
  jsonOutput: [{ words: ['--json'], unless: ['--json', '--experimental-json'] }],
  worksElsewhere: ['--worktree', '--cloud'],
  flags: ({ gitDirs, root }) => [
    { words: root ? ['--add-dir', root] : [] },
    { words: ['--sandbox', 'workspace-write'], unless: SANDBOX_FLAGS },
    // Nobody is there to ask.
    { words: ['--config', 'approval_policy=never'], unless: ['--approve-for-me'] },
    // Its sandbox keeps git's folder read-only, even inside the workspace.
    { words: gitDirs.flatMap((folder) => ['--add-dir', folder]) },
  ],
};
