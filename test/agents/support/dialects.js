// The three makers' streaming APIs, as far as their agent programs need them. A reply is `{text}` or `{tool, input}`.

/** What each reply is said to have cost. */
export const REPLY_TOKENS = 1100;
const [FRESH, CACHED, WRITTEN] = [700, 300, 100];

const secondsFromNow = (seconds) => Math.ceil(Date.now() / 1000) + seconds;

const messages = {
  path: /\/messages(\?|$)/,
  toolNames: ({ tools = [] }) => tools.map(({ name }) => name),
  shellCall: (command, offered) => ({
    tool: offered.includes('bash') ? 'bash' : 'Bash',
    input: { command, description: 'Run a command' },
  }),
  failure: (status, message) => ({
    type: 'error',
    error: { type: status === 429 ? 'rate_limit_error' : 'authentication_error', message },
  }),
  // Claude Code reads these only under a subscription, and opencode reads only `retry-after`.
  usageLimit: (seconds) => ({
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': secondsFromNow(seconds),
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'retry-after': seconds,
    },
    message: "This request would exceed your account's rate limit.",
  }),
  *events({ text, tool, input }, id) {
    const usage = { input_tokens: FRESH, cache_read_input_tokens: CACHED, output_tokens: 0 };
    yield {
      type: 'message_start',
      message: { id, type: 'message', role: 'assistant', model: 'm', content: [], usage },
    };
    const [content_block, delta] = tool
      ? [
          { type: 'tool_use', id: `toolu_${id}`, name: tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text },
        ];
    yield { type: 'content_block_start', index: 0, content_block };
    yield { type: 'content_block_delta', index: 0, delta };
    yield { type: 'content_block_stop', index: 0 };
    const stop_reason = tool ? 'tool_use' : 'end_turn';
    yield { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: WRITTEN } };
    yield { type: 'message_stop' };
  },
};

const responses = {
  path: /\/responses$/,
  toolNames: ({ tools = [], input = [] }) =>
    [tools, ...input.map((item) => item.tools ?? [])]
      .flat()
      .flatMap((tool) => tool.tools ?? tool)
      .map(({ name }) => name),
  shellCall(cmd, offered) {
    const input = { cmd, login: false, yield_time_ms: 30_000 };
    if (offered.includes('exec_command')) return { tool: 'exec_command', input };
    return { tool: 'exec', source: `text(await tools.exec_command(${JSON.stringify(input)}))` };
  },
  failure: (status, message) => ({
    error: { type: status === 429 ? 'rate_limit_exceeded' : 'invalid_request_error', message },
  }),
  usageLimit: (seconds) => ({ error: { type: 'usage_limit_reached', resets_at: secondsFromNow(seconds) } }),
  *events({ text, tool, input, source }, id) {
    let item = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
    if (input) item = { type: 'function_call', call_id: id, name: tool, arguments: JSON.stringify(input) };
    if (source) item = { type: 'custom_tool_call', call_id: id, name: tool, input: source };
    const usage = {
      input_tokens: FRESH + CACHED,
      input_tokens_details: { cached_tokens: CACHED },
      output_tokens: WRITTEN,
      total_tokens: REPLY_TOKENS,
    };
    yield { type: 'response.created', response: { id } };
    yield { type: 'response.output_item.done', item: { id: `item_${id}`, ...item } };
    yield { type: 'response.completed', response: { id, usage } };
  },
};

const generateContent = {
  path: /generateContent/i,
  toolNames: ({ tools = [] }) => tools.flatMap((group) => group.functionDeclarations ?? []).map(({ name }) => name),
  shellCall: (command) => ({ tool: 'run_shell_command', input: { command } }),
  failure: (code, message) => ({
    error: { code, message, status: code === 429 ? 'RESOURCE_EXHAUSTED' : 'UNAUTHENTICATED' },
  }),
  usageLimit: (seconds) => ({
    message: `You have exhausted your capacity on this model. Your quota will reset after ${seconds}s.`,
  }),
  *events({ text, tool, input }) {
    const parts = [tool ? { functionCall: { name: tool, args: input } } : { text }];
    const usageMetadata = {
      promptTokenCount: FRESH + CACHED,
      cachedContentTokenCount: CACHED,
      candidatesTokenCount: WRITTEN,
      totalTokenCount: REPLY_TOKENS,
    };
    yield { candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata };
  },
};

export const DIALECTS = [messages, responses, generateContent];
