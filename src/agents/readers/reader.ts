import type { Cost } from '../../../schemas/readers.js';
import { oneLine } from '../../support/text.js';
import { type Fields, fieldsOf, textOf } from '../../validation/json.js';

export interface Fault {
  /** Waiting will not mend it, as with a bad key or an untrusted folder. */
  lasting: boolean;
  message: string;
}

/** What a program's output says of one turn. */
export interface TurnReport extends Cost {
  lastMessage: string;
  /** A sentence on the tools that it was refused, with the flag that it lacks. */
  refused?: string;
  /** No use of git was among them, so an agent that did edit may yet commit. */
  mayCommit?: boolean;
  /** The turn ended in an error of the program or its API, and so claims nothing, whatever the exit code. */
  fault?: Fault;
}

export interface ReaderContext {
  /** The words after the program's name, where the command shows them. */
  args?: readonly string[];
  /** Gives the person one item of progress. */
  show(text: string): void;
  /** Ends the turn early, where the program would go on in vain. */
  giveUp(fault: Fault): void;
}

/** Reads the events of one turn, in one program's format. */
export abstract class Reader {
  protected readonly report: TurnReport = { lastMessage: '' };
  /** The tool calls that the agent was not allowed to make. */
  protected readonly denied: { tool: unknown; input: unknown }[] = [];

  constructor(protected readonly context: ReaderContext) {}

  abstract read(event: Fields): void;
  abstract end(exitCode: number | null): TurnReport | Promise<TurnReport>;

  protected say(text: string): void {
    this.report.lastMessage = text;
    this.context.show(text);
  }

  protected deniedCommands(): Promise<string[]> {
    return commandsIn(this.denied.map(({ input }) => commandOf(input)));
  }

  protected mayCommit(): boolean {
    return !this.denied.some(({ input }) => /\bgit\b/.test(commandOf(input)));
  }

  protected refusal(program: string, remedy: string): string | undefined {
    const calls = [...new Set(this.denied.map(({ tool, input }) => describeCall(tool, input)))];
    if (calls.length === 0) return undefined;
    const more = calls.length > 3 ? `, and ${calls.length - 3} more` : '';
    return `${program} was refused: ${calls.slice(0, 3).join('; ')}${more}. ${remedy}`;
  }
}

const BAD_KEY =
  /\b(status:? 40[13]|unauthori[sz]ed|unauthenticated|(invalid|incorrect) api.key|api.key (is )?(not valid|missing|expired)|not logged in|missing environment variable)\b/i;

export function apiFault(message: string, status?: unknown): Fault {
  const text = oneLine(message, 500) || 'It gave no reason.';
  return { lasting: status === 401 || status === 403 || BAD_KEY.test(text), message: text };
}

/** A program gives 0 where it does not know its model's price. */
export function dollarsIn(value: unknown): number | undefined {
  return typeof value === 'number' && value > 0 && value < 1e6 ? value : undefined;
}

/** Such as `Bash npm test`. */
export function describeCall(tool: unknown, input: unknown): string {
  const { command, file_path, filePath, path, pattern, description } = fieldsOf(input);
  return oneLine(`${textOf(tool)} ${textOf(command ?? file_path ?? filePath ?? path ?? pattern ?? description)}`, 120);
}

/** The first words of each command in refused lines of shell, which is what a rule must name to allow them. */
export async function commandsIn(lines: readonly string[]): Promise<string[]> {
  // The hooks import this file too, and must start fast.
  const { commandsWritten } = await import('../../project/commands/trace.js');
  const commands = (await Promise.all(lines.map(commandsWritten))).flat();
  const starts = commands.map((words) => /^([\w./-]+(?: [a-z][\w-]*(?= |$))?)/.exec(words.join(' '))?.[1]);
  return [...new Set(starts.filter((start) => start !== undefined))].slice(0, 6);
}

function commandOf(input: unknown): string {
  return textOf(fieldsOf(input).command);
}
