import { type Fields, fieldsOf, listOf, sumOf, textOf } from '../../validation/json.js';
import { apiFault, describeCall, dollarsIn, Reader, type TurnReport } from './reader.js';

export const CLAUDE_USAGE_FIELDS = [
  'input_tokens',
  'output_tokens',
  'cache_creation_input_tokens',
  'cache_read_input_tokens',
];
const MODEL_USAGE_FIELDS = ['inputTokens', 'outputTokens', 'cacheCreationInputTokens', 'cacheReadInputTokens'];
const EDIT_TOOLS = ['Edit', 'Write', 'NotebookEdit'];

export class ClaudeReader extends Reader {
  static recognises({ type, subtype, is_error }: Fields): boolean {
    if (type === 'system') return subtype !== undefined;
    return type === 'result' && (subtype !== undefined || is_error !== undefined);
  }

  /** For a turn that is cut off before its result. */
  private readonly tokensByMessage = new Map<unknown, unknown>();

  read(event: Fields): void {
    if (event.type === 'assistant') this.readMessage(event);
    else if (event.type === 'result') this.readResult(event);
    else if (event.subtype === 'api_retry') this.readRetry(event);
    else if (event.subtype === 'permission_denied') this.context.show(`! refused: ${textOf(event.tool_name)}`);
  }

  async end(): Promise<TurnReport> {
    return {
      ...this.report,
      tokens: this.report.tokens ?? sumOf([...this.tokensByMessage.values()]),
      refused: this.refusal('Claude Code', `Add ${await this.lackingFlags()} to its command (after --).`),
      mayCommit: this.mayCommit(),
    };
  }

  private readMessage(event: Fields): void {
    const { id, content, usage } = fieldsOf(event.message);
    this.tokensByMessage.set(id, tokensIn(usage, CLAUDE_USAGE_FIELDS));
    this.report.fault = undefined;
    for (const block of listOf(content).map(fieldsOf)) {
      if (block.type === 'tool_use') this.context.show(`> ${describeCall(block.name, block.input)}`);
      if (block.type === 'text' && !event.parent_tool_use_id) this.say(textOf(block.text));
    }
  }

  private readResult(result: Fields): void {
    const text = textOf(result.result);
    if (text !== this.report.lastMessage) this.say(text);
    // `usage` leaves out the subagents.
    const byModel = Object.values(fieldsOf(result.modelUsage)).map((usage) => tokensIn(usage, MODEL_USAGE_FIELDS));
    this.report.tokens = sumOf(byModel) ?? tokensIn(result.usage, CLAUDE_USAGE_FIELDS);
    this.report.dollars = dollarsIn(result.total_cost_usd);
    const denials = listOf(result.permission_denials).map(fieldsOf);
    this.denied.push(...denials.map(({ tool_name, tool_input }) => ({ tool: tool_name, input: tool_input })));
    this.report.fault = result.is_error ? apiFault(text || textOf(result.subtype), result.api_error_status) : undefined;
  }

  private readRetry({ attempt, error, error_status }: Fields): void {
    this.report.fault = apiFault(`The API answered ${error_status ?? 'nothing'} (${textOf(error)}).`, error_status);
    this.context.show(`! ${this.report.fault.message} Trying again.`);
    // The first retry may follow a renewed sign-in. The rest take three minutes.
    if (this.report.fault.lasting && attempt !== 1) this.context.giveUp(this.report.fault);
  }

  private async lackingFlags(): Promise<string> {
    const tools = new Set(this.denied.map(({ tool }) => textOf(tool)));
    const acceptsEdits = this.context.args?.some((word) => word.endsWith('acceptEdits'));
    const others = [...tools].filter((tool) => tool !== 'Bash' && (acceptsEdits || !EDIT_TOOLS.includes(tool)));
    const lacking = (await this.deniedCommands())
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
