import t from 'tap';
import { meaningOfStop } from '#src/cli/hook/claim.js';
import { readEvent } from '#src/cli/hook/event.js';
import { isPinCommand, parsePinCommand } from '#src/cli/hook/pin-command.js';
import { capWarning } from '#src/cli/hook/replies.js';
import { isDaemon, isTool, windowOf } from '#src/cli/hook/variables.js';

const event = (input) => readEvent(JSON.stringify(input));
const says = (last_assistant_message, more) => ({ last_assistant_message, ...more });
const tasks = (type, status = 'running') => ({ background_tasks: [{ id: 'b', type, status }] });
const CLAIM = { turn: { claimed_done: true, appeal: undefined } };
const TOLD = { backgroundTasks: ['"b"'] };

t.test('what a stop means', async (t) => {
  for (const [name, input, expected, state = {}, hasNewWork = false] of [
    ['a claim', says('Done.'), CLAIM],
    ['no words', {}, CLAIM],
    ['plan mode', says('Done.', { permission_mode: 'plan' }), { noClaim: /plan mode/ }],
    ['a subagent', says('Waiting.', tasks('subagent')), { noClaim: /subagent/ }, TOLD, true],
    ['a subagent that has ended', says('Done.', tasks('subagent', 'completed')), CLAIM],
    ['a new shell', says('Done.', tasks('shell')), { mayBeWaiting: true }],
    ['new work beside a server', says('Done.', tasks('shell')), CLAIM, { ...TOLD, judged: 'a' }, true],
    ['no work beside a server', says('Done.', tasks('shell')), CLAIM, TOLD],
    ['the same work again', says('Waiting.', tasks('shell')), { noClaim: /background/ }, { ...TOLD, judged: 'a' }],
    ['a question', says('**Which rate do you want?**'), { noClaim: /question/ }],
    ['a question after work', says('Shall I add docs?'), CLAIM, {}, true],
    ['a claim with a question', says('All done. Shall I add docs?'), CLAIM],
    ['a marked question', says('LOOPGATE-ASK: Which?'), { turn: { claimed_done: false, question: 'Which?' } }],
    ['an appeal', says('LOOPGATE-APPEAL: It is right.'), { turn: { claimed_done: true, appeal: 'It is right.' } }],
    ['an echo', says('LOOPGATE-APPEAL: It is right.'), CLAIM, { feedback: 'Such as:\nLOOPGATE-APPEAL: It is right.' }],
    [
      "Gemini's earlier words",
      { prompt_response: 'LOOPGATE-APPEAL: It is right.\nMended.' },
      { turn: { claim: /^Mended.$/, appeal: undefined } },
      { blockedWords: 'LOOPGATE-APPEAL: It is right.' },
    ],
  ]) {
    t.match(meaningOfStop({ event: event(input), state, hasNewWork }), expected, name);
  }
});

t.test('the plugin tells which tool called it', async (t) => {
  t.match(event({ hook_event_name: 'Stop', prompt_id: 'p' }), { kind: 'stop', sender: 'claude', promptId: 'p' });
  t.match(event({ hook_event_name: 'UserPromptSubmit', turn_id: 'p' }), { kind: 'prompt', sender: 'codex' });
  t.match(event({ hook_event_name: 'BeforeAgent' }), { kind: 'prompt', sender: 'gemini' });
  t.match(event({ hook_event_name: 'stop', workspace_roots: [] }), { kind: 'stop', sender: 'cursor' });
});

t.test("the plugin's command", async (t) => {
  for (const name of ['/loopgate', ' $loopgate', '/loopgate:loopgate', '$loopgate:loopgate']) {
    t.same(parsePinCommand(`${name} Don't drop --force.\nThanks. `), { task: "Don't drop --force.\nThanks." });
  }
  t.match(
    parsePinCommand(
      `/loopgate --goal=g --snapshot --max-turns 3 --criterion red-green --allow-test-changes 'a b/*' Go`,
    ),
    {
      goal: 'g',
      snapshot: true,
      maxTurns: 3,
      criteria: [{ kind: 'red-green' }],
      allowTestChanges: ['a b/*'],
      task: /^Go$/,
    },
  );
  t.throws(() => parsePinCommand('/loopgate --gaol g'), /no option "--gaol"/);
  t.throws(() => parsePinCommand('/loopgate --goal --fresh Go'), /--goal needs a value/);
  t.throws(() => parsePinCommand('/loopgate --max-turns many Go'), /whole number/);
  for (const prompt of ['What is /loopgate for?', '/loopgates', '/loopgate/src is broken'])
    t.notOk(isPinCommand(prompt));
});

t.test('a daemon is told from a session of its own', async (t) => {
  for (const [tool, line, expected] of [
    ['claude', 'claude -p start the daemon', 'own'],
    ['claude', '/lib/claude-code/bin/claude.exe', 'own'],
    ['claude', 'claude bg-spare --bg-spare a.sock', 'daemon'],
    ['codex', '/bin/codex --no-daemon', 'own'],
    ['codex', '/bin/codex app-server --listen unix:// --managed-daemon', 'daemon'],
    ['gemini', 'node --max-old-space-size=9 /bin/gemini --yolo', 'own'],
    ['codex', 'node test.js codex', 'other'],
  ]) {
    const running = { words: line.split(' ') };
    t.equal((isDaemon(tool, running) && 'daemon') || (isTool(tool, running) ? 'own' : 'other'), expected, line);
  }
});

t.test("a Codex session's window is the last that was opened before it", async (t) => {
  const session = '01a2b204-4a68-7833-823f-644c976821e5';
  const opened = (seconds, ...words) => ({ startedAt: 0x01a2b2044a68 + seconds * 1000, words });
  const [old, own, later, resumed] = [opened(-600), opened(-2), opened(9), opened(20, 'resume')];
  t.equal(windowOf(session, [old, later, own]), own);
  t.equal(windowOf(session, [later, resumed]), resumed);
  t.equal(windowOf(session, [later, opened(30)]), undefined);
});

t.test("the user is told where Claude Code's cap may end the session", async (t) => {
  t.equal(capWarning(8, 'g', undefined), undefined);
  t.match(capWarning(9, 'g', undefined), /NOT witnessed.*after 8 blocks/);
  t.equal(capWarning(9, 'g', '1000'), undefined);
});
