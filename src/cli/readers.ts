import { allowedCommands } from '../agents/allowed-commands.js';
import { type AgentName, agentCommand, isAgentName, modelFlags, readerFlags } from '../agents/programs.js';
import type { Config } from '../config/schema.js';
import type { LoopOptions, Program } from '../loop/options.js';
import { SetupError } from '../support/errors.js';

/** Each reader is a preset's name or a command for `sh`, or false for none. By default it is the agent's own preset. */
export interface ReaderChoices {
  examiner?: string | false;
  reviewer?: string | false;
}

const ROLES = ['examiner', 'reviewer'] as const;

export function requireReaderChoices(choices: ReaderChoices): void {
  const blank = ROLES.find((role) => choices[role] !== false && choices[role]?.trim() === '');
  if (blank) throw new SetupError(`--${blank} is blank. Is a variable unset?`);
}

/** With no walls, a preset may run only the commands that begin with these words. Inside walls there is no list. */
export async function commandsAllowedBy(
  config: Config,
  repoName: () => Promise<string>,
): Promise<string[] | undefined> {
  if (config.sandbox !== 'none') return undefined;
  const checks = Object.values(config.witnesses ?? {}).flatMap((one) => (one.type === 'command' ? one.command : []));
  return allowedCommands([config.repos[await repoName()]?.tests?.command ?? [], checks].flat());
}

/** `words` are the agent's own. A reader of the same program takes those that choose the model, and no others. */
export function readersOf(
  choices: ReaderChoices,
  { agent, words = [], commands }: { agent?: AgentName; words?: readonly string[]; commands?: string[] },
): Pick<LoopOptions, 'examiner' | 'reviewer'> {
  function readerOf(choice: string | false | undefined = agent): Program | undefined {
    const name = choice ? choice.trim() : undefined;
    if (name === undefined) return undefined;
    if (!isAgentName(name)) return { command: ['sh', '-c', name] };
    const flags = [...readerFlags(name), ...(name === agent ? modelFlags(name, words) : [])];
    return agentCommand({ agent: name, words: flags, gitDirs: [], commands });
  }
  return { examiner: readerOf(choices.examiner), reviewer: readerOf(choices.reviewer) };
}
