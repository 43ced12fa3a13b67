import { basename } from 'node:path';
import { listProcesses, type RunningProcess } from '../../support/processes.js';
import type { ToolName } from './tools.js';

const DAEMON_WORDS: Partial<Record<ToolName, RegExp>> = { codex: /^--managed-daemon$/, claude: /^(daemon|bg-[\w-]+)$/ };
/** What may stand between a tool and its hook. */
const LAUNCHER = /^-?(\w{0,2}sh|fish|env|npx|npm)$/;

export async function listOwnProcesses(): Promise<RunningProcess[]> {
  return (await listProcesses()).filter(({ user }) => user === process.getuid?.());
}

/** The program that started this hook. */
export function callerAmong(processes: readonly RunningProcess[]): RunningProcess | undefined {
  const find = (pid: number): RunningProcess | undefined => processes.find((one) => one.pid === pid);
  let caller = find(process.ppid);
  while (caller && LAUNCHER.test(basename(caller.words[0] ?? ''))) caller = find(caller.parent);
  return caller;
}

/** Its name is in the program's path, or in that of the script that Node was given. */
export function isTool(tool: ToolName, { words }: RunningProcess): boolean {
  const [program = '', ...args] = words;
  const script = basename(program).startsWith('node') ? args.find((word) => !word.startsWith('-')) : '';
  return new RegExp(`(^|/)${tool}(-code|-cli|-agent|\\.\\w+)?(/|$)`, 'im').test(`${program}\n${script}`);
}

/** It serves many sessions, all with the environment of the one that started it. */
export function isDaemon(tool: ToolName, running: RunningProcess): boolean {
  const telling = tool === 'claude' ? running.words.slice(1, 2) : running.words;
  return isTool(tool, running) && telling.some((word) => DAEMON_WORDS[tool]?.test(word));
}
