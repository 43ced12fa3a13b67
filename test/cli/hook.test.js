import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { sessionTokens } from '#src/cli/hook/transcript.js';
import { freePort, mockServer } from '../support/mock.js';
import { putFiles, tempDir } from '../support/repo.js';
import { cloneOf, FIXED, loopgate, project, service } from './support.js';

const elsewhere = tempDir();
const EVENTS = {
  claude: (cwd) => ({ session_id: 's', cwd, stop_hook_active: true, last_assistant_message: 'Done.', novel: 1 }),
  codex: (cwd) => ({ session_id: 's', cwd, stop_hook_active: true, last_assistant_message: null }),
  gemini: (cwd) => ({ session_id: 's', cwd, stop_hook_active: true, prompt_response: 'Done.' }),
  cursor: (cwd) => ({ conversation_id: 's', workspace_roots: [elsewhere, cwd], status: 'completed', loop_count: 1 }),
};
t.jobs = 2;

/** Runs a hook from outside the checkout, with a byte-order mark before its input, as Cursor sends on Windows. */
async function stop(t, tool, event, env, ...flags) {
  const input = typeof event === 'string' ? event : `\uFEFF${JSON.stringify(event)}`;
  const { code, stdout, stderr } = await loopgate(elsewhere, ['hook', tool, ...flags], { env, input });
  t.equal(code, 0);
  const answer = JSON.parse(stdout);
  return {
    answer,
    stderr,
    feedback: tool === 'cursor' ? answer.followup_message : { block: answer.reason }[answer.decision],
  };
}

async function gated(t, spec = {}, config = {}) {
  const origin = project();
  const { client, agentEnv } = await service(t, origin, config);
  await client.pinGoal('g', { criteria: [{ kind: 'tests-pass' }], lane: 'w', ...spec });
  return { repo: cloneOf(origin), client, env: { ...agentEnv, LOOPGATE_GOAL: 'g' } };
}

for (const [tool, eventIn] of Object.entries(EVENTS)) {
  t.test(`${tool}: blocks each false claim, and lets a true one stop`, async (t) => {
    const { repo, client, env } = await gated(t);
    const event = eventIn(repo.dir);
    t.match((await stop(t, tool, event, env)).feedback, /not witnessed/);
    repo.commit('fix: make the tests pass', { 'test/quantity.sh': null });
    t.match((await stop(t, tool, event, env)).feedback, /quantity/);
    t.same(
      await stop(t, tool, event, { ...env, LOOPGATE_GOAL: '' }),
      { answer: {}, stderr: '', feedback: undefined },
      'no goal',
    );
    repo.commit('fix: multiply by quantity', FIXED);
    const { answer, stderr } = await stop(t, tool, event, env);
    t.match(stderr, /WITNESSED at commit/);
    t.same(answer, tool === 'cursor' ? {} : { systemMessage: stderr.trim() });
    t.match(await client.getGoal('g'), { status: 'witnessed', turns: 3 });
  });
}

t.test('a goal that has ended, or a refusal, lets the agent stop and says why', async (t) => {
  const { repo, client, env } = await gated(t, { max_turns: 1 });
  const says = async (goal = 'g') =>
    (await stop(t, 'claude', { cwd: repo.dir }, { ...env, LOOPGATE_GOAL: goal })).answer;
  t.match(await says(), { decision: undefined, systemMessage: /exhausted.*NOT witnessed/ });
  await client.cancelGoal('g');
  t.match(await says(), { decision: undefined, systemMessage: /cancelled/ });
  t.match(await says('typo'), { decision: undefined, systemMessage: /UNVERIFIED.*typo/ });

  const broken = await mockServer(t, () => ({ body: { outcome: 'refused', detail: 'out of order' } }));
  const other = await gated(
    t,
    { criteria: [{ kind: 'witness', source: 'ci', subject: 'x' }] },
    { witnesses: { ci: { type: 'http', url: broken.url } } },
  );
  t.match((await stop(t, 'codex', { cwd: other.repo.dir }, other.env)).answer, {
    decision: undefined,
    systemMessage: /REFUSED.*out of order/,
  });
});

t.test('a service that is down, or hangs, leaves the work unverified and the agent free', async (t) => {
  const hanging = await mockServer(t, () => {});
  const urls = [`http://127.0.0.1:${await freePort()}`, hanging.url];
  for (const url of urls) {
    const { answer } = await stop(t, 'gemini', 'not JSON', { LOOPGATE_URL: url, LOOPGATE_GOAL: 'g' }, '--timeout', '2');
    t.match(answer, { decision: undefined, systemMessage: /UNVERIFIED/ });
  }
  t.match(
    await loopgate(elsewhere, ['hook', 'clade']),
    { code: 1 },
    'a mistyped hook does not exit 2, which would block',
  );
});

t.test('an aborted turn and a first wait for background tasks are no claims', async (t) => {
  const { repo, client, env } = await gated(t);
  t.same((await stop(t, 'cursor', { ...EVENTS.cursor(repo.dir), status: 'aborted' }, env)).answer, {});
  const waiting = { cwd: repo.dir, background_tasks: [{ id: 'b1', status: 'running' }] };
  t.match((await stop(t, 'claude', waiting, env)).feedback, /Background tasks/);
  t.equal((await client.getGoal('g')).turns, 0);
  putFiles(repo.dir, FIXED);
  t.match((await stop(t, 'claude', waiting, env, '--snapshot')).stderr, /WITNESSED/);
});

t.test('work that can never be sent blocks only a few times', async (t) => {
  const { repo, env } = await gated(t);
  repo.git('checkout', '--orphan', 'empty');
  const blocks = [];
  for (let tries = 0; tries < 6; tries++)
    blocks.push(Boolean((await stop(t, 'codex', { cwd: repo.dir }, env)).feedback));
  t.same(blocks, [true, true, true, true, true, false]);
});

const lines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const said = (id, output_tokens) => ({
  message: { id, usage: { input_tokens: 100, cache_read_input_tokens: 50, output_tokens } },
});

t.test("each turn is sent its own tokens, not the session's", async (t) => {
  const { repo, client, env } = await gated(t, { criteria: [{ kind: 'commit-audit' }] });
  const transcript_path = join(tempDir({ 't.jsonl': lines(said('a', 1), said('a', 20)) }), 't.jsonl');
  await stop(t, 'claude', { cwd: repo.dir, session_id: 's', transcript_path }, env);
  appendFileSync(transcript_path, `${lines(said('b', 7))}{"half written tokens`);
  await stop(t, 'claude', { cwd: repo.dir, session_id: 's', transcript_path }, env);
  await stop(
    t,
    'cursor',
    { ...EVENTS.cursor(repo.dir), input_tokens: 900, output_tokens: 9, cache_read_tokens: 800 },
    env,
  );
  await stop(t, 'codex', { cwd: repo.dir, transcript_path: null }, env);
  const { items } = await client.listDecisions({ goal: 'g' });
  t.strictSame(items.map((one) => one.turn_tokens).reverse(), [170, 157, 909, undefined]);
});

t.test("Codex's and Gemini's transcripts", async (t) => {
  const counted = (total_tokens) => ({
    type: 'event_msg',
    payload: { type: 'token_count', info: { total_token_usage: { total_tokens } } },
  });
  const messages = [{ id: 'u' }, { id: 'a', tokens: { total: 30 } }, { id: 'b', tokens: { total: 12 } }];
  const dir = tempDir({
    'c.jsonl': lines(counted(10), counted(25)),
    'g.json': JSON.stringify({ messages }),
    'g.jsonl': lines(...messages, messages[2]),
  });
  t.equal(await sessionTokens('codex', join(dir, 'c.jsonl')), 25);
  t.equal(await sessionTokens('gemini', join(dir, 'g.json')), 42);
  t.equal(await sessionTokens('gemini', join(dir, 'g.jsonl')), 42);
  for (const path of [dir, join(dir, 'missing'), join(dir, 'c.jsonl')])
    t.equal(await sessionTokens('claude', path), undefined);
});
