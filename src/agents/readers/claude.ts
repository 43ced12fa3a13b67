import { type Fields, fieldsOf, listOf, sumOf, textOf } from '../json.js';
import {
  apiFault,
  commandsIn,
  describeCall,
  type Fault,
  type OutputFormat,
  type Reader,
  type ReaderContext,
  refusal,
  type TurnReport,
  usesGit,
} from './reader.js';

export const CLAUDE_USAGE_FIELDS = [
  'input_tokens',
  'output_tokens',
  'cache_creation_input_tokens',
  'cache_read_input_tokens',
];
const MODEL_USAGE_FIELDS = ['inputTokens', 'outputTokens', 'cacheCreationInputTokens', 'cacheReadInputTokens'];
const EDIT_TOOLS = ['Edit', 'Write', 'NotebookEdit'];

export const claudeOutput: OutputFormat = {
  recognises: ({ type, subtype, is_error }) =>
    (type === 'system' && subtype !== undefined) ||
    (type === 'result' && (subtype !== undefined || is_error !== undefined)),
  reader: (context) => new ClaudeReader(context),
};

class ClaudeReader implements Reader {
  private lastMessage = '';
  private fault?: Fault;
  private tokens?: number;
  /** For a turn that is cut off before its result. */
  private readonly tokensByMessage = new Map<unknown, unknown>();
  private readonly denials: Fields[] = [];

  constructor(private readonly context: ReaderContext) {}

  read(event: Fields): void {
    if (event.type === 'assistant') this.readMessage(event);
    else if (event.type === 'result') this.readResult(event);
    else if (event.subtype === 'api_retry') this.readRetry(event);
    else if (event.subtype === 'permission_denied') this.context.show(`! refused: ${textOf(event.tool_name)}`);
  }

  end(): TurnReport {
    const calls = this.denials.map(({ tool_name, tool_input }) => describeCall(tool_name, tool_input));
    return {
      lastMessage: this.lastMessage,
      tokens: this.tokens ?? sumOf([...this.tokensByMessage.values()]),
      refused: refusal('Claude Code', calls, `Add ${this.lackingFlags()} to its command (after --).`),
      mayCommit: !this.denials.some(({ tool_input }) => usesGit(tool_input)),
      fault: this.fault,
    };
  }

  private readMessage(event: Fields): void {
    const { id, content, usage } = fieldsOf(event.message);
    this.tokensByMessage.set(id, tokensIn(usage, CLAUDE_USAGE_FIELDS));
    this.fault = undefined;
    for (const block of listOf(content).map(fieldsOf)) {
      if (block.type === 'tool_use') this.context.show(`> ${describeCall(block.name, block.input)}`);
      if (block.type === 'text' && !event.parent_tool_use_id) this.say(textOf(block.text));
    }
  }

  private readResult(result: Fields): void {
    const text = textOf(result.result);
    if (text !== this.lastMessage) this.say(text);
    // `usage` leaves out the subagents.
    const byModel = Object.values(fieldsOf(result.modelUsage)).map((usage) => tokensIn(usage, MODEL_USAGE_FIELDS));
    this.tokens = sumOf(byModel) ?? tokensIn(result.usage, CLAUDE_USAGE_FIELDS);
    this.denials.push(...listOf(result.permission_denials).map(fieldsOf));
    this.fault = result.is_error ? apiFault(text || textOf(result.subtype), result.api_error_status) : undefined;
  }

  private readRetry({ attempt, error, error_status }: Fields): void {
    this.fault = apiFault(`The API answered ${error_status ?? 'nothing'} (${textOf(error)}).`, error_status);
    this.context.show(`! ${this.fault.message} Trying again.`);
    // The first retry may follow a renewed sign-in. The rest take three minutes.
    if (this.fault.lasting && attempt !== 1) this.context.giveUp(this.fault);
  }

  private say(text: string): void {
    this.lastMessage = text;
    this.context.show(text);
  }

  private lackingFlags(): string {
    const tools = new Set(this.denials.map(({ tool_name }) => textOf(tool_name)));
    const lines = this.denials.map(({ tool_input }) => textOf(fieldsOf(tool_input).command));
    const acceptsEdits = this.context.args?.some((word) => word.endsWith('acceptEdits'));
    const others = [...tools].filter((tool) => tool !== 'Bash' && (acceptsEdits || !EDIT_TOOLS.includes(tool)));
    const lacking = commandsIn(lines)
      .map((command) => `Bash(${command} *)`)
      .filter((rule) => !this.context.args?.includes(rule));
    const rules = [...lacking.map((rule) => `'${rule}'`), ...others];
    const flags = [
      ...(acceptsEdits ? [] : ['--permission-mode acceptEdits']),
      ...(rules.length > 0 || acceptsEdits ? [`--allowedTools ${rules.join(' ') || 'Bash'}`] : []),
    ];
    return flags.join(' ');
  }
}

function tokensIn(usage: unknown, fields: readonly string[]): number | undefined {
  return sumOf(fields.map((field) => fieldsOf(usage)[field]));
}
