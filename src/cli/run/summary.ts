import type { Decision } from '../../../schemas/decision.js';
import type { Goal } from '../../../schemas/goal.js';
import { counted, shortId } from '../../support/text.js';
import { formatDuration, indent, type Printer, shellLine } from '../output.js';
import type { Ending } from './loop.js';
import type { RunOptions } from './run.js';

export interface Summary extends Ending {
  goal: Goal;
  /** The last decision of this run. */
  decision?: Decision;
  seconds: number;
  /** The command that goes on with the goal, where it can go on. */
  resume?: string;
  warnings: string[];
}

export function printSummary(out: Printer, { why, goal, decision, seconds, resume, warnings, outcome }: Summary): void {
  out.line(`\n${why}`);
  const commit = outcome === 'witnessed' && decision?.commit ? ` at commit ${shortId(decision.commit)}` : '';
  const spent = `${counted(goal.turns, 'turn')} of ${goal.max_turns}`;
  out.line(indent(`${goal.id}: ${goal.status}${commit}, ${spent}, ${formatDuration(seconds * 1000)}`));
  if (outcome === 'exhausted' && decision?.claimed_done && decision.feedback)
    out.line(`\n${indent(decision.feedback)}\n`);
  for (const warning of warnings) out.line(indent(`Warning: ${warning}`));
  if (resume) out.line(indent(`To resume: ${resume}`));
}

/** The same run on the same goal. What the goal holds, such as its criteria and base, need not be said again. */
export function resumeCommand(goal: Goal, options: RunOptions, agent: readonly string[]): string {
  const flags = Object.entries({
    goal: goal.id,
    'max-turns': goal.status === 'exhausted' ? goal.turns * 2 : undefined,
    config: options.config,
    prompt: options.prompt,
    'prompt-file': options.promptFile,
    promise: options.promise,
    snapshot: options.snapshot,
    'turn-timeout': options.turnTimeout,
    'max-pause': options.maxPause,
    wait: options.wait,
    json: options.json,
  }).flatMap(([name, value]) => {
    if (value === undefined) return [];
    return value === true ? [`--${name}`] : [`--${name}`, String(value)];
  });
  return shellLine(['loopgate', 'run', ...flags, '--', ...agent]);
}
