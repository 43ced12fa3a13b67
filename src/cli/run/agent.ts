import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, SetupError } from '../../support/errors.js';
import { formatDuration } from '../output.js';
import { ProcessTree } from './process-tree.js';

export interface Agent {
  command: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** 0 is no limit. */
  timeoutSeconds: number;
  /** Where its standard output is shown. */
  output: Writable;
}

export interface AgentTurn {
  /** The end of its standard output. */
  tail: string;
  durationMs: number;
  exitCode: number | null;
  /** What went wrong, to follow "The agent". Absent after a clean exit. */
  failure?: string;
  timedOut: boolean;
}

export class AgentStartError extends SetupError {}

const TAIL_BYTES = 256 * 1024;
const DRAIN_MS = 2000;
const START_FAULTS: Record<string, string> = { ENOENT: 'there is no such command', EACCES: 'it is not executable' };

/** Runs the agent once. However the turn ends, nothing that the agent started outlives it. */
export async function runAgent(agent: Agent, input: string, signal: AbortSignal): Promise<AgentTurn> {
  signal.throwIfAborted();
  const [file = '', ...args] = agent.command;
  const started = Date.now();
  const child = spawn(file, args, {
    cwd: agent.cwd,
    env: agent.env,
    detached: true,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  if (child.pid === undefined) {
    const [error] = (await once(child, 'error')) as [NodeJS.ErrnoException];
    throw new AgentStartError(`The agent ${file} cannot start: ${START_FAULTS[error.code ?? ''] ?? messageOf(error)}.`);
  }
  const tree = new ProcessTree(child.pid);
  const closed = once(child, 'close');

  let tail = Buffer.alloc(0);
  child.stdout.on('data', (chunk: Buffer) => {
    tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
    agent.output.write(chunk);
  });
  // An agent need not read its input.
  child.stdin.on('error', () => {}).end(input);

  const timer = new AbortController();
  const limit = agent.timeoutSeconds > 0 ? setTimeout(() => timer.abort(), agent.timeoutSeconds * 1000) : undefined;
  const exit = await once(child, 'exit', { signal: AbortSignal.any([signal, timer.signal]) }).catch(() => undefined);
  const durationMs = Date.now() - started;
  clearTimeout(limit);
  await tree.end();
  // A process that slipped away may hold the pipe open for ever.
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  child.stdout.destroy();
  if (tail.length > 0 && tail.at(-1) !== 0x0a) agent.output.write('\n');
  signal.throwIfAborted();

  const [exitCode = null, killedBy] = (exit ?? []) as [(number | null)?, string?];
  const turn = { tail: tail.toString(), durationMs, exitCode, timedOut: !exit };
  if (!exit) return { ...turn, failure: `ran past its time limit of ${formatDuration(agent.timeoutSeconds * 1000)}` };
  if (killedBy) return { ...turn, failure: `was killed by ${killedBy}` };
  return exitCode === 0 ? turn : { ...turn, failure: `exited with code ${exitCode}` };
}
