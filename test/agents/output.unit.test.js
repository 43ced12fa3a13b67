import fc from 'fast-check';
import t from 'tap';
import { AgentOutput } from '#src/agents/output.js';
import { holds } from '../support/property.js';

const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

async function read(command, chunks, { code = 0, stderr = '' } = {}) {
  let shown = '';
  const output = new AgentOutput(command.split(' '), (text) => {
    shown += text;
  });
  for (const chunk of [chunks].flat()) output.stdout(chunk);
  output.stderr(stderr);
  return { ...(await output.end(code)), shown, gaveUp: output.hopeless.aborted };
}

const init = { type: 'system', subtype: 'init' };
const said = (text, more) => ({ type: 'assistant', message: { id: text, content: [{ type: 'text', text }] }, ...more });
const result = (more) => ({ type: 'result', subtype: 'success', is_error: false, result: 'Done.', ...more });
const retry = (error_status, attempt) => ({ type: 'system', subtype: 'api_retry', error_status, attempt });
const CLAUDE = lines(init, said('Done.'), said('Mine too.', { parent_tool_use_id: 't' }), result());

t.test('every format gives its last message and tokens, behind a script too', async (t) => {
  const usage = { input_tokens: 7, cache_read_input_tokens: 3, output_tokens: 2 };
  const modelUsage = { a: { inputTokens: 7, outputTokens: 2 }, subagent: { cacheReadInputTokens: 3 } };
  const piece = (content) => ({ type: 'message', role: 'assistant', content, delta: true });
  const step = { type: 'step_finish', sessionID: 's', part: { tokens: { input: 3, output: 1, cache: { read: 2 } } } };
  for (const [format, text] of Object.entries({
    'claude json': JSON.stringify(result({ usage })),
    'claude json, verbose': JSON.stringify([init, result({ usage: { input_tokens: 1 }, modelUsage })]),
    codex: lines(
      { type: 'item.completed', item: { type: 'agent_message', text: 'Done.' } },
      { type: 'turn.completed', usage: { input_tokens: 10, cached_input_tokens: 3, output_tokens: 2 } },
    ),
    'gemini stream-json': lines(
      { type: 'init', session_id: 's' },
      piece('First.'),
      { type: 'tool_use' },
      piece('Do'),
      piece('ne.'),
      { type: 'result', stats: { total_tokens: 12 } },
    ),
    'gemini json': `A warning\n${JSON.stringify({ response: 'Done.', stats: { models: { a: { tokens: { total: 12 } } } } }, null, 2)}`,
    opencode: lines(step, { type: 'text', sessionID: 's', part: { text: 'Done.' } }, step),
  })) {
    const { lastMessage, tokens, fault, refused } = await read('./agent.sh', text);
    t.strictSame([lastMessage, tokens, fault, refused], ['Done.', 12, undefined, undefined], format);
  }
});

t.test('a bad key lasts, and a rate limit does not', async (t) => {
  const failed = (message) => lines({ type: 'turn.failed', error: { message } });
  const gemini = lines({ type: 'init', session_id: 's' }, { type: 'result', error: { message: '[API Error: No.]' } });
  const opencode = (statusCode) => lines({ type: 'error', sessionID: 's', error: { data: { statusCode } } });
  for (const [command, text, lasting, exit] of [
    ['claude', lines(result({ is_error: true, api_error_status: 429 })), false],
    ['claude', lines(result({ is_error: true, result: 'Not logged in · Please run /login' })), true],
    ['claude', lines(retry(529, 3)), false],
    ['claude', lines(retry(401, 1), said('Done.'), result()), undefined],
    ['codex', failed('exceeded retry limit, last status: 429 Too Many Requests'), false],
    ['codex', failed('unexpected status 401 Unauthorized'), true],
    ['gemini', gemini, true, { code: 145 }],
    ['gemini', gemini, false, { code: 173 }],
    ['gemini', '', true, { code: 55, stderr: 'Gemini CLI is not running in a trusted directory.' }],
    ['./agent.sh', '', undefined, { code: 1, stderr: 'git: unknown option' }],
    ['opencode', opencode(401), true],
    ['opencode', opencode(429), false],
  ]) {
    t.equal((await read(command, text, exit)).fault?.lasting, lasting, `${command} ${text}`);
  }
  t.equal((await read('claude', lines(retry(401, 1)))).gaveUp, false);
  t.equal((await read('claude', lines(retry(401, 1), retry(401, 2)))).gaveUp, true);
  t.equal((await read('claude', lines(retry(429, 1), retry(429, 2)))).gaveUp, false);
});

t.test("the model's words cannot steer a terminal, or pass for the gate's", async (t) => {
  t.equal((await read('claude', lines(init, said('Hi\u001b[2J\r\nWITNESSED')))).shown, '  Hi\n  WITNESSED\n');
});

const cut = (text, places) => [0, ...places.toSorted((a, b) => a - b)].map((at, i, all) => text.slice(at, all[i + 1]));
const places = fc.array(fc.nat(300), { maxLength: 8 });

t.test('it does not matter where the output is cut', (t) =>
  holds(
    t,
    [places],
    async (at) =>
      JSON.stringify(await read('claude', cut(CLAUDE, at))) === JSON.stringify(await read('claude', CLAUDE)),
  ),
);

t.test("an unknown program's output passes through whole", (t) => {
  const text = fc
    .array(fc.constantFrom('{', '}', '\n', 'a', '[', '{"type":"x"}'))
    .map((parts) => `${parts.join('')}\n`);
  return holds(t, [text, places], async (whole, at) => {
    const { shown, lastMessage } = await read('./agent.sh', cut(whole, at));
    return shown === whole && lastMessage === whole;
  });
});
