import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import t from 'tap';
import { needs } from '../support/needs.js';
import { startReceiver } from '../support/receiver.js';
import { gitEnv, putFiles, tempDir } from '../support/repo.js';
import { BIN } from '../support/service.js';
import { eventually } from '../support/wait.js';
import { FIX, GREEN, loopgate, project, RED, scriptedAgent, service, start, TESTS } from './support.js';

const RUN = ['run', '--criterion', 'red-green', '--prompt', 'Add 1 to each total.'];
const RAISED = { 'total.sh': 'echo $(($1 + 1))\n', 'test/one-item.sh': '[ "$(sh total.sh 5 1)" = 6 ]\n' };
const APPEAL = `cp -r '${tempDir(RAISED)}'/. .; git commit -qam 'feat: add 1'; echo 'LOOPGATE-APPEAL: The task adds 1.'`;
t.jobs = 2;

t.test('an appeal parks the run, and one command approves it with no service running', async (t) => {
  const repo = project(GREEN);
  const cli = (...args) => loopgate(repo.dir, args);
  const agent = scriptedAgent(APPEAL);
  const parked = await cli(...RUN, '--wait', '0', '--json', ...agent.command);
  const { outcome, goal } = JSON.parse(parked.stdout);
  t.same([parked.code, outcome], [3, 'awaiting_review']);
  t.match(await cli(...RUN, '--wait', '0', ...agent.command), { code: 3, stdout: `review approve ${goal.review.id}` });
  t.equal(agent.turns(), 1);
  t.match(await cli('goal', 'show', goal.id), { stdout: /What blocks.*doubt: one-item.*test\/one-item\.sh/s });
  t.match(await cli('review', 'approve', goal.review.id), { code: 0, stdout: /WITNESSED.*is witnessed/s });
  t.match(await cli('goal', 'status', goal.id), { code: 0, stdout: /^witnessed/ });
});

t.test('a question with exit 1 is no rate limit, and the answer and a rejection reach the agent', async (t) => {
  const repo = project(GREEN);
  const { env, client } = await service(t, repo);
  const cli = (...args) => loopgate(repo.dir, args, { env });
  const pending = () => eventually(async () => (await client.listReviews({ status: 'pending' })).items[0]?.id);
  const agent = scriptedAgent("echo 'LOOPGATE-ASK: To each item?'; exit 1", APPEAL, ':');
  const running = start(repo.dir, [...RUN, '--goal', 'g', '--max-turns', '3', ...agent.command], { env });
  t.teardown(() => running.child.kill());

  await client.ruleOnReview(await pending(), { approve: true, note: 'To the sum.' });
  const appeal = await pending();
  t.match(await cli('goal', 'status', 'g'), { code: 3 });
  t.match(await cli('review', 'list'), { stdout: `${appeal}  pending` });
  t.match(await cli('review', 'show', appeal), {
    stdout: /Add 1 to each.*\n {2}-.*= 5.*\n {2}\+.*= 6.*\| The task adds 1/s,
  });
  t.match(await cli('review', 'reject', appeal, '--note', 'Not for one item.'), { code: 0, stdout: /rejected by ops/ });
  const { code, stdout } = await running.ended;
  t.equal(code, 1);
  t.notMatch(stdout, /Pausing/);
  t.match(agent.input(2), /To the sum\./);
  t.match(agent.input(3), /To the sum\..*Not for one item\./s);
  t.match(await cli('review', 'approve', appeal), { code: 2, stderr: /rejected/ });
});

const hasTmux = spawnSync('tmux', ['-V']).status === 0;
t.test('at a terminal a review is the coloured diff, the reason and one key', needs('tmux', hasTmux), async (t) => {
  const repo = project(GREEN);
  const { env } = await service(t, repo);
  const { PATH, XDG_STATE_HOME } = process.env;
  const how = { encoding: 'utf8', env: { PATH, XDG_STATE_HOME, ...gitEnv, ...env } };
  const socket = join(tempDir(), 'tmux');
  const tmux = (...args) => execFileSync('tmux', ['-S', socket, '-f', '/dev/null', ...args], how);
  const command = ['sh', '-c', '"$@"; echo "exit $?"; cat', '-', process.execPath, BIN, ...RUN];
  tmux('new-session', '-d', '-x', '200', '-y', '100', '-c', repo.dir, ...command, ...scriptedAgent(APPEAL).command);
  t.teardown(() => tmux('kill-server'));
  const screen = () => tmux('capture-pane', '-p', '-e');
  tmux('send-keys', 'r');
  await eventually(() => screen().includes('[a]pprove'));
  t.match(screen().replaceAll('\u001b', ''), /\[31m +-.*= 5.*\[32m +\+.*= 6.*The task adds 1/s);
  await eventually(() => tmux('send-keys', 'a') === '' && screen().includes('was approved'));
  await eventually(() => screen().includes('exit '));
  t.match(screen(), /The goal is witnessed.*exit 0/s, 'the key that was typed ahead rejected nothing');
});

t.test('the configured criteria apply where none is named, and check takes several', async (t) => {
  const repo = project(GREEN);
  const repos = { app: { path: repo.dir, tests: TESTS, criteria: ['red-green', 'witness:source=lint,subject=lint'] } };
  const { env, client } = await service(t, repo, {
    repos,
    witnesses: { lint: { type: 'command', command: '! grep -q "+ 1" total.sh' } },
  });
  const cli = (...args) => loopgate(repo.dir, args, { env });
  t.match(await cli('check'), {
    code: 0,
    stdout: /tests-pass: WITNESSED.*subject=lint: WITNESSED/s,
    stderr: /no --base/,
  });
  await cli('goal', 'create', 'g');
  t.match((await client.getGoal('g')).criteria, [{ kind: 'red-green' }, { source: 'lint' }]);

  repo.commit('feat: add 1', RAISED);
  const allowed = ['--base', repo.base, '--allow-test-changes', 'test/one-item.sh'];
  t.match(await cli('check', '--criterion', 'tests-pass', ...allowed), { code: 0 });
  const both = await cli('check', '--check', 'lint', '--criterion', 'tests-pass', '--lane', 'w', '--json', ...allowed);
  t.match(JSON.parse(both.stdout), {
    verdict: 'NOT_YET',
    criteria: [{ verdict: 'WITNESSED' }, { verdict: 'NOT_YET' }],
    lane: { cycle: 1 },
  });
  const { stdout } = await cli('run', '--fresh', '--max-turns', '1', '--prompt', 'Go on', '--', 'true');
  t.match(stdout, /will have to meet witness:source=lint,subject=lint too.*--criterion/, 'it fails on the base');
});

t.test('a run that gives up has a person told, and changed rules stop it until they are accepted', async (t) => {
  const receiver = await startReceiver(t);
  const config = { notify: [receiver.config] };
  const repo = project(RED, config);
  const cli = (...args) => loopgate(repo.dir, args);
  const agent = scriptedAgent('sleep 600', FIX);
  const run = (...args) => cli('run', '--goal', 'g', '--prompt', 'Fix it.', ...args, ...agent.command);
  await cli('goal', 'create', 'g', '--criterion', 'red-green');
  t.match(await run('--max-minutes', '0.05'), { code: 1, stdout: /--max-minutes.*To resume/s });
  t.match(receiver.taken, [{ type: 'run.gave_up', data: { goal: 'g', reason: 'limit_reached' } }]);

  const repos = { app: { path: '.', tests: { ...TESTS, ignore: ['other'] } } };
  putFiles(repo.dir, { 'loopgate.yaml': JSON.stringify({ sandbox: 'none', repos, ...config }) });
  t.match(await run(), { code: 2, stderr: /config has changed.*--accept-config/ });
  t.match(await cli('goal', 'amend', 'g', '--accept-rules'), { code: 0, stdout: /accepted new rules/ });
  t.match(await run(), { code: 0 });
});

t.test('a run that is out of tokens, or whose agent keeps failing, has a person told', async (t) => {
  const result = { type: 'result', subtype: 'success', result: 'Done.', usage: { input_tokens: 1500 } };
  const cases = [
    ['limit_reached', `echo '${JSON.stringify(result)}'`, ['--max-tokens', '2k'], { code: 1, stdout: /3,000 tokens/ }],
    ['agent_failing', 'exit 1', ['--max-pause', '0'], { code: 2, stdout: /kept failing/ }],
  ];
  for (const [reason, script, flags, ending] of cases) {
    const receiver = await startReceiver(t);
    const repo = project(RED, { notify: [receiver.config] });
    const agent = scriptedAgent(script);
    t.match(await loopgate(repo.dir, [...RUN, ...flags, ...agent.command]), ending, reason);
    t.equal(agent.turns(), 2);
    t.has(receiver.taken, [{ type: 'run.gave_up', data: { reason } }]);
  }
});
