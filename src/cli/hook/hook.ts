import { text } from 'node:stream/consumers';
import { abortable } from '../../support/abort.js';
import { oneLine } from '../../support/text.js';
import { setting } from '../environment.js';
import { explain } from '../failure.js';
import { readStopEvent } from './event.js';
import { type Reply, TOOLS, type ToolName } from './tools.js';

const INPUT_WAIT_MS = 5000;

/** A stop hook. Whatever goes wrong, it gives the tool a valid answer, in time, and exits 0. */
export async function hook(name: ToolName, options: { snapshot?: boolean; timeout?: number }): Promise<void> {
  const tool = TOOLS[name];
  const seconds = options.timeout || tool.defaultSeconds;
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
  // Read even with no goal, so that the tool's write does not meet a closed pipe.
  const input = process.stdin.isTTY ? '' : await readInput();
  const goal = setting('LOOPGATE_GOAL');

  let reply: Reply = { stop: undefined };
  try {
    if (goal) {
      const { judgeStop } = await import('./judge-stop.js');
      const stop = { tool: name, event: readStopEvent(input), goal, snapshot: options.snapshot, seconds, signal };
      reply = await abortable(judgeStop(stop), signal);
    }
  } catch (error) {
    const cause = signal.aborted ? `There was no verdict within ${seconds} seconds (--timeout).` : explain(error);
    reply = { stop: `loopgate: this work is UNVERIFIED. ${oneLine(cause, 1000)}` };
  }
  // Cursor's answer has no place for a message, but its hook log shows standard error.
  if ('stop' in reply && reply.stop) process.stderr.write(`${reply.stop}\n`);
  // A git command or a request may still be under way after a timeout.
  process.stdout.write(`${JSON.stringify(tool.answer(reply))}\n`, () => process.exit(0));
}

function readInput(): Promise<string> {
  return abortable(text(process.stdin), AbortSignal.timeout(INPUT_WAIT_MS)).catch(() => '');
}
