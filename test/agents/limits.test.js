import t from 'tap';
import { EDIT } from '../cli/support.js';
import { needsPrograms, OfflineAccount } from './support/offline.js';
import { DONE, FIXES, NO_READERS, recordOf, redProject } from './support/project.js';

const SUBSCRIPTION = { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'dummy' };
const DAY = 86_400;

/** Gives the summary, with what was shown on the way. */
async function run(words, script, { env, repo = redProject(), account = new OfflineAccount() } = {}) {
  const line = `loopgate run --prompt 'Multiply by quantity.' --json ${NO_READERS} ${words}`;
  const { code, stdout, stderr, requests } = await account.run(repo.dir, line, { script, env });
  return { ...JSON.parse(stdout || '{}'), code, stderr, requests };
}

t.test('claude commits, meets a usage limit, and goes on in the same turn', needsPrograms(), async (t) => {
  const ran = await run('--max-turns 1 --agent claude', [FIXES, { resetsIn: 2 }, DONE], { env: SUBSCRIPTION });
  t.match(ran, { code: 0, goal: { turns: 1 }, stderr: /No turn is spent/, requests: { length: 3 } });
  t.match(ran.requests[2], 'is still here');
});

for (const agent of ['claude', 'codex', 'gemini']) {
  t.test(`${agent} stops for a limit that outlasts the night, and gives its time`, needsPrograms(), async (t) => {
    const before = Date.now();
    const env = { ...SUBSCRIPTION, TZ: 'Asia/Tokyo' };
    const ran = await run(`--agent ${agent}`, [FIXES, { resetsIn: 2 * DAY }], { env });
    t.match(ran, { code: 1, reason: 'usage_limit', goal: { status: 'open', turns: 0 }, resume: /--goal/ });
    const metAt = Date.parse(ran.resets_at) - 2 * DAY * 1000;
    t.ok(metAt >= before && metAt <= Date.now() + 61_000, ran.why);
  });
}

t.test('opencode waits for a limit by itself, and spends no turn if it is cut off', needsPrograms(), async (t) => {
  // It is ended from outside once its log has the error, as the turn's time limit would end it.
  const program = 'opencode run --format json --print-logs --log-level ERROR';
  const cutOff = `exec 3<&0; : > "$HOME/log"; ${program} <&3 2> "$HOME/log" & until grep -q small=false "$HOME/log"; do sleep 0.2; done; cat "$HOME/log" >&2; kill -9 $$`;
  const ran = await run(`--max-pause 0 -- sh -c '${cutOff}'`, [{ resetsIn: DAY }]);
  t.match(ran, { code: 2, reason: 'usage_limit', why: /rate limit/, goal: { turns: 0 } });
});

for (const [flag, cause] of [
  ['--max-budget-usd 0.0001', /Reached maximum budget/],
  ['--max-turns 1', /Reached maximum number of turns/],
]) {
  t.test(`claude's own ${flag} spends the turn`, needsPrograms(), async (t) => {
    const ran = await run(`--max-turns 1 --agent claude -- ${flag}`, [{ shell: 'ls' }]);
    t.match(ran, { outcome: 'exhausted', stderr: cause, requests: { length: 1 } });
  });
}

t.test('--max-cost stops the run, and stays in the command that resumes it', needsPrograms(), async (t) => {
  const ran = await run('--max-cost 0.001 --agent claude', [DONE]);
  t.match(ran, { code: 1, why: /--max-cost/, goal: { turns: 1 }, resume: /--max-cost 0\.001/ });
  const blind = await run('--max-cost 0.001 --max-turns 2 --agent codex', [DONE]);
  t.equal(blind.outcome, 'exhausted');
  t.equal(blind.stderr.match(/codex reported no dollars/g).length, 1);
});

const NO_CREDIT = { status: 400, message: 'Your credit balance is too low to access the Anthropic API.' };

t.test('claude runs out of credit after an edit, and later goes on from it', needsPrograms(), async (t) => {
  const place = { repo: redProject(), account: new OfflineAccount() };
  const stopped = await run('--max-turns 1 --agent claude', [FIXES, NO_CREDIT], place);
  t.match(stopped, { code: 2, why: /out of credit: Credit balance is too low/, requests: { length: 2 } });
  t.match((await recordOf(place.account, place.repo)).goal, { turns: 0, gave_up: { reason: 'out_of_credit' } });
  t.match(await run(`--goal ${stopped.goal.id} --agent claude`, [DONE], place), { code: 0, goal: { turns: 1 } });
});

for (const [agent, reason, error, env] of [
  ['codex', 'out_of_credit', { status: 429, error: { type: 'insufficient_quota' } }],
  ['gemini', 'out_of_credit', { status: 429, message: 'Your project has exceeded its monthly spending cap.' }],
  ['opencode', 'out_of_credit', NO_CREDIT],
  ['claude', 'signed_out', { status: 401, message: 'OAuth token has expired.' }, SUBSCRIPTION],
]) {
  t.test(`${agent} stops at once when it is ${reason}`, needsPrograms(), async (t) => {
    const ran = await run(`--agent ${agent}`, [error], { env });
    t.match(ran, { code: 2, reason, goal: { status: 'open', turns: 0 } });
    t.notMatch(ran.stderr, 'Pausing');
  });
}

const mayRun = (...commands) =>
  `--max-turns 2 -- claude -p --permission-mode acceptEdits --allowedTools ${commands.map((one) => `'Bash(${one} *)'`).join(' ')}`;

t.test('a refused git command ends nothing while the agent may commit', needsPrograms(), async (t) => {
  const script = [{ shell: 'git push' }, { shell: 'git stash && git commit -m x' }, DONE, FIXES, DONE];
  const ran = await run(mayRun('echo', 'git commit'), script);
  t.match(ran, { code: 0, goal: { turns: 2 } });
  t.match(ran.requests[3], 'with no other command in the line');
});

t.test('a refused commit ends the run, unless no commit is needed', needsPrograms(), async (t) => {
  const script = [{ shell: EDIT }, { shell: 'git commit -qam x' }, DONE];
  t.match(await run(mayRun('echo'), script), { code: 2, reason: 'tools_refused', why: /'Bash\(git commit \*\)'/ });
  t.match(await run(`--snapshot ${mayRun('echo')}`, [...script.slice(1), ...script]), { code: 0, goal: { turns: 2 } });
});
