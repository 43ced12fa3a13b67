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

const failed = (message) => lines({ type: 'turn.failed', error: { message } });
const opencode = (data, name) => lines({ type: 'error', sessionID: 's', error: { name, data } });

t.test('each program says what kind of fault it met', async (t) => {
  const gemini = lines({ type: 'init', session_id: 's' }, { type: 'result', error: { message: '[API Error: No.]' } });
  const log = (small) =>
    `timestamp=2030-01-01T00:00:00.000Z level=ERROR run=1 message="stream error" modelID=m small=${small} agent=build error.error="AI_APICallError: Usage limit reached"\n`;
  for (const [command, text, kind, exit] of [
    ['claude', lines(result({ is_error: true, api_error_status: 429 })), 'usage_limit'],
    ['claude', lines(result({ is_error: true, result: 'Not logged in · Please run /login' })), 'signed_out'],
    ['claude', lines(init, said('No.', { error: 'billing_error' }), result({ is_error: true })), 'out_of_credit'],
    ['claude', lines(result({ is_error: true, subtype: 'error_max_turns' })), 'own_limit'],
    ['claude', lines(result({ is_error: true, subtype: 'error_during_execution' })), 'outage'],
    ['claude', lines(retry(529, 3)), 'outage'],
    ['claude', lines(retry(401, 1), said('Done.'), result()), undefined],
    ['codex', failed('exceeded retry limit, last status: 429 Too Many Requests'), 'usage_limit'],
    ['codex', failed('unexpected status 401 Unauthorized'), 'signed_out'],
    [
      'codex',
      lines({ type: 'turn.started' }, { type: 'error', message: 'status 429' }, { type: 'item.completed', item: {} }),
      undefined,
      { code: null },
    ],
    ['gemini', gemini, 'signed_out', { code: 145 }],
    ['gemini', gemini, 'usage_limit', { code: 173 }],
    ['gemini', '', 'unusable', { code: 55, stderr: 'Gemini CLI is not running in a trusted directory.' }],
    [
      'gemini',
      '',
      'signed_out',
      { code: 41, stderr: 'Manual authorization is required but the current session is non-interactive.' },
    ],
    ['./agent.sh', '', undefined, { code: 1, stderr: 'git: unknown option' }],
    ['opencode', opencode({ statusCode: 401 }), 'signed_out'],
    ['opencode', opencode({ statusCode: 429 }), 'usage_limit'],
    ['opencode', opencode({}, 'ContextOverflowError'), 'own_limit'],
    ['opencode', '', 'usage_limit', { code: null, stderr: log(false) }],
    ['opencode', '', undefined, { code: null, stderr: log(true) }],
    ['opencode', '', undefined, { code: 0, stderr: log(false) }],
  ]) {
    t.equal((await read(command, text, exit)).fault?.kind, kind, `${command} ${text}`);
  }
  t.equal((await read('claude', lines(retry(401, 1)))).gaveUp, false);
  t.equal((await read('claude', lines(retry(401, 1), retry(401, 2)))).gaveUp, true);
  t.equal((await read('claude', lines(retry(429, 1), retry(429, 2)))).gaveUp, false);
});

t.test("a limit's time is the program's, and only where that limit ended the turn", async (t) => {
  const resetsAt = Math.floor(Date.now() / 1000) + 3600;
  const limit = (more) => ({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt, ...more } });
  const ends = (api_error_status) => result({ is_error: true, api_error_status });
  const resetOf = async (...events) => (await read('claude', lines(init, ...events))).fault?.resetsAt;
  t.equal(await resetOf(limit(), ends(429)), resetsAt * 1000);
  t.equal(await resetOf(limit(), ends(500)), undefined);
  t.equal(await resetOf(limit(), result()), undefined);
  for (const more of [{ status: 'allowed_warning' }, { isUsingOverage: true }, { resetsAt: 5 }, { resetsAt: 1e300 }])
    t.equal(await resetOf(limit(more), ends(429)), undefined, JSON.stringify(more));
  const responseHeaders = { 'retry-after': new Date(resetsAt * 1000).toUTCString() };
  t.equal((await read('opencode', opencode({ statusCode: 429, responseHeaders }))).fault.resetsAt, resetsAt * 1000);
});

t.test("the model's words are never a limit", async (t) => {
  const text = `You’ve hit your usage limit. Try again in 2 hours. Credit balance is too low. Not logged in.\n${failed('status 429')}`;
  for (const [command, output, stderr] of [
    ['claude', lines(init, said(text), result({ result: text }))],
    ['codex', lines({ type: 'item.completed', item: { type: 'agent_message', text } })],
    ['claude -p --output-format text', text],
    ['codex', 'Working.\n', text],
    ['gemini', lines({ type: 'init', session_id: 's' }, { type: 'message', role: 'assistant', content: text })],
    ['opencode', lines({ type: 'text', sessionID: 's', part: { text } })],
    ['./agent.sh', text.split('\n')[0], text],
  ]) {
    for (const code of [0, 1, null])
      t.equal((await read(command, output, { code, stderr })).fault, undefined, `${command} ${code}`);
  }
});

t.test('only a refusal of the commit itself shows that an agent cannot commit', async (t) => {
  const denied = (command) =>
    lines({
      type: 'tool_use',
      sessionID: 's',
      part: { tool: 'bash', state: { input: { command }, error: 'The user has specified a rule' } },
    });
  for (const [command, cannotCommit] of [
    [`git commit -qam 'fix: a > $b'`, true],
    ['git add -A && git commit -m "fix: it"', true],
    ['git push', false],
    ['cat .git/config | grep git', false],
    [`echo 'git commit'`, false],
    ['git stash && git commit -m x', false],
    ['git commit --no-verify -m x', false],
    ['git commit -m "$(cat message)"', false],
    ['git commit-tree HEAD', false],
  ]) {
    t.match(
      await read('opencode', denied(command)),
      { refused: /was refused/, cannotCommit, cannotEdit: false },
      command,
    );
  }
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
