import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import type { ToolName } from './tools.js';

export interface RunningProcess {
  pid: number;
  parent: number;
  /** To within a second. */
  startedAt: number;
  words: string[];
}

const DAEMON_WORDS: Partial<Record<ToolName, RegExp>> = { codex: /^--managed-daemon$/, claude: /^(daemon|bg-[\w-]+)$/ };
/** What may stand between a tool and its hook. */
const LAUNCHER = /^-?(\w{0,2}sh|fish|env|npx|npm)$/;

/** This user's processes. Where they cannot be listed, there are none. */
export async function listProcesses(): Promise<RunningProcess[]> {
  const args = ['-ww', '-U', String(process.getuid?.()), ...['pid=', 'ppid=', 'etime=', 'args='].flatMap(column)];
  const listing = await promisify(execFile)('ps', args, { maxBuffer: 64 * 2 ** 20 }).catch(() => ({ stdout: '' }));
  const rows = listing.stdout.split('\n').map((row) => row.trim().split(/\s+/));
  return rows.map(([pid, parent, elapsed = '', ...words]) => ({
    pid: Number(pid),
    parent: Number(parent),
    startedAt: Date.now() - secondsIn(elapsed) * 1000,
    words,
  }));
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

function column(name: string): string[] {
  return ['-o', name];
}

/** From ps's [[days-]hours:]minutes:seconds. */
function secondsIn(elapsed: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = elapsed.split(/[-:]/).map(Number).reverse();
  return seconds + 60 * (minutes + 60 * (hours + 24 * days));
}
