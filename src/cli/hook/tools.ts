export const TOOL_NAMES = ['claude', 'codex', 'gemini', 'cursor'] as const;
export type ToolName = (typeof TOOL_NAMES)[number];

/** What the hook has decided: feedback that sends the agent back to work, or leave to stop, with a word for the user. */
export type Reply = { goOn: string } | { stop: string | undefined };

export interface Tool {
  title: string;
  /** The project's settings file, and the event under `hooks` in it. */
  settings: string;
  event: string;
  /** A little under the time that the tool gives a hook by default. */
  defaultSeconds: number;
  /** The entry that runs `command`, and gives it `seconds`. */
  entry(command: string, seconds: number): object;
  /** Other settings that the hook needs, each at its path. They are set only where absent. */
  defaults: [path: string[], value: unknown][];
  answer(reply: Reply): object;
}

function blockOrAllow(reply: Reply): object {
  return 'goOn' in reply ? { decision: 'block', reason: reply.goOn } : { systemMessage: reply.stop };
}

function group(command: string, timeout: number): object {
  return { hooks: [{ type: 'command', command, timeout }] };
}

export const TOOLS: Record<ToolName, Tool> = {
  claude: {
    title: 'Claude Code',
    settings: '.claude/settings.json',
    event: 'Stop',
    defaultSeconds: 570,
    entry: group,
    // Its own cap is 8 blocks in a row. The goal's turns should be what ends the loop.
    defaults: [[['env', 'CLAUDE_CODE_STOP_HOOK_BLOCK_CAP'], '1000']],
    answer: blockOrAllow,
  },
  codex: {
    title: 'Codex',
    settings: '.codex/hooks.json',
    event: 'Stop',
    defaultSeconds: 570,
    entry: group,
    defaults: [],
    answer: blockOrAllow,
  },
  gemini: {
    title: 'Gemini CLI',
    settings: '.gemini/settings.json',
    event: 'AfterAgent',
    defaultSeconds: 55,
    entry: (command, seconds) => group(command, seconds * 1000),
    defaults: [],
    answer: blockOrAllow,
  },
  cursor: {
    title: 'Cursor',
    settings: '.cursor/hooks.json',
    event: 'stop',
    defaultSeconds: 570,
    entry: (command, timeout) => ({ command, timeout, loop_limit: null }),
    defaults: [[['version'], 1]],
    answer: (reply) => ('goOn' in reply ? { followup_message: reply.goOn } : {}),
  },
};
