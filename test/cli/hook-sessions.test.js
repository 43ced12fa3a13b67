import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import t from 'tap';
import { putFiles, TestRepo, tempDir } from '../support/repo.js';
import { FIXED, loopgate, project, service } from './support.js';

const NO_READERS = '--no-examiner --no-reviewer';

// The plugin's readers are the session's own program, which the developer may have installed.
const STAND_INS = tempDir({ claude: '#!/bin/sh\necho "No test may start claude." >&2; exit 127\n' });
chmodSync(join(STAND_INS, 'claude'), 0o755);
const WITHOUT_CLAUDE = { PATH: STAND_INS + delimiter + process.env.PATH };

/** One session of Claude Code, as its hooks see it. */
function sessionIn(cwd, session_id, env) {
  const send = async (hook, event) => {
    const input = JSON.stringify({ session_id, cwd, prompt_id: 'p', ...event });
    return JSON.parse((await loopgate(cwd, ['hook', hook], { env: { ...WITHOUT_CLAUDE, ...env }, input })).stdout);
  };
  return {
    prompt: (prompt) => send('plugin', { hook_event_name: 'UserPromptSubmit', prompt }),
    stop: (last_assistant_message = 'Done.', hook = 'plugin') => send(hook, { last_assistant_message }),
  };
}

async function gated(t) {
  const repo = project();
  const { client, agentEnv } = await service(t, repo);
  await client.pinGoal('g', { criteria: [{ kind: 'tests-pass' }], lane: 'w' });
  return { repo, client, agentEnv, env: { ...agentEnv, LOOPGATE_GOAL: 'g' } };
}

t.test('a goal is spent only by its own session and checkout, and once a stop', async (t) => {
  const { repo, client, env } = await gated(t);
  const own = sessionIn(repo.dir, 'own', env);
  t.same(await own.prompt('Fix it.'), {});
  t.match(await sessionIn(repo.dir, 'chat', env).stop(), { decision: undefined, systemMessage: /NOT gated/ });
  const elsewhere = sessionIn(new TestRepo({ other: '' }).dir, 'far', env);
  t.match(await elsewhere.stop(), { decision: undefined, systemMessage: /not in a git checkout that has/ });
  t.same(await own.stop('Done.', 'claude'), {}, "the project's hook leaves it to the plugin");
  t.match(await own.stop(), { decision: 'block', reason: /LOOPGATE-ASK/ });
  t.equal((await client.getGoal('g')).turns, 1);
});

t.test('a question and an appeal wait for a person, who is told how to rule', async (t) => {
  const { repo, client, agentEnv } = await gated(t);
  const session = sessionIn(repo.dir, 's', agentEnv);
  t.match(await session.prompt('/loopgate --goal g'), { decision: undefined, systemMessage: /works on the goal g/ });
  const asked = await session.stop('LOOPGATE-ASK: Which rate?');
  const question = (await client.getGoal('g')).review.id;
  t.match(asked, { decision: undefined, systemMessage: `loopgate review approve ${question} --note` });
  await client.ruleOnReview(question, { approve: true, note: 'Twenty.' });
  t.match(await session.prompt('Go on.'), { hookSpecificOutput: { additionalContext: /Twenty/ } });

  const worktree = tempDir();
  repo.git('worktree', 'add', '--quiet', '--detach', worktree);
  const moved = sessionIn(worktree, 's', agentEnv);
  putFiles(worktree, { ...FIXED, 'test/quantity.sh': null, 'total.sh': 'echo $(($1 + $2 - 1))\n' });
  repo.git('-C', worktree, 'commit', '--quiet', '--all', '--message', 'fix: add');
  const appealed = await moved.stop('LOOPGATE-APPEAL: The task drops that test.');
  const { review, turns } = await client.getGoal('g');
  t.match(appealed, { decision: undefined, systemMessage: `loopgate review show ${review.id}` });
  t.match(await moved.stop(), { decision: undefined, systemMessage: /waits for your review/ });
  t.equal((await client.getGoal('g')).turns, turns);
  await client.ruleOnReview(review.id, { approve: true });
  t.match(await moved.stop(), { systemMessage: /was witnessed/ });
  t.same(await moved.stop(), {}, 'the session is then left alone');
});

t.test('with no service, an edited config or an amendment does not judge a pinned goal', async (t) => {
  const repo = project();
  const env = { XDG_STATE_HOME: tempDir() };
  const session = sessionIn(repo.dir, 's', env);
  t.match(await session.prompt(`/loopgate --goal g ${NO_READERS} Make the failing test pass.`), {
    systemMessage: /goal g: red-green/,
  });
  t.same(await sessionIn(repo.dir, 'chat', env).stop(), {});

  const config = JSON.parse(readFileSync(join(repo.dir, 'loopgate.yaml'), 'utf8'));
  config.repos.app.tests.ignore = ['quantity'];
  repo.commit('fix: total', { 'loopgate.yaml': JSON.stringify(config), 'total.sh': 'echo $1\n' });
  t.match(await session.stop(), { decision: 'block', reason: /put it back/ });
  await loopgate(repo.dir, ['goal', 'amend', 'g', '--accept-rules'], { env });
  t.match(await session.stop(), { decision: undefined, systemMessage: /UNVERIFIED.*amended from outside/ });

  t.match(await session.prompt(`/loopgate ${NO_READERS} Something else.`), {
    decision: 'block',
    reason: /unfinished goal, g/,
  });
  t.match(await session.prompt('/loopgate --cancel'), { decision: 'block', reason: /was cancelled/ });
  t.same(await session.stop(), {});
});

t.test('the plugin judges a task by its kind, and tells the agent how', async (t) => {
  const repo = project();
  const session = sessionIn(repo.dir, 's', { XDG_STATE_HOME: tempDir() });
  t.match(await session.prompt(`/loopgate --goal g ${NO_READERS} Update the README`), {
    systemMessage: /goal g: docs.*These tests fail already/s,
    hookSpecificOutput: {
      additionalContext: /The kind of this task is docs.*run with: sh run-tests.sh.*50 turns left/s,
    },
  });
  repo.commit('docs: say what it is', { 'README.md': '# Shop\n\nIt adds up a cart.\n' });
  t.match(await session.stop(), { decision: undefined, systemMessage: /witnessed/i });
});

t.test('a reader that is blank, or cannot work, holds the task back', async (t) => {
  const session = sessionIn(project().dir, 's', { XDG_STATE_HOME: tempDir() });
  t.match(await session.prompt("/loopgate --reviewer ' ' Fix it."), {
    decision: 'block',
    reason: /--reviewer is blank/,
  });
  t.match(await session.prompt('/loopgate Make the failing test pass.'), {
    decision: 'block',
    reason: /No test may start claude.*--no-examiner --no-reviewer/,
  });
});

t.test('a reader that is not signed in leaves a way to go on', async (t) => {
  const failure = JSON.stringify({ type: 'turn.failed', error: { message: 'Not logged in' } });
  const reader = join(tempDir({ reader: `echo '${failure}'; exit 1` }), 'reader');
  const repo = project();
  const session = sessionIn(repo.dir, 's', { XDG_STATE_HOME: tempDir() });
  t.match(await session.prompt(`/loopgate --examiner 'sh ${reader}' Make the failing test pass.`), {
    decision: 'block',
    reason: /The examiner is not signed in.*--no-examiner/,
  });
  await session.prompt(`/loopgate --no-examiner --reviewer 'sh ${reader}' Make the failing test pass.`);
  repo.commit('fix: multiply by quantity', FIXED);
  t.match(await session.stop(), { decision: undefined, systemMessage: /loopgate review/ });
});

t.test('a config that git clean removes is put back, and the work is judged', async (t) => {
  const repo = project();
  repo.git('rm', '-q', '--cached', '--ignore-unmatch', 'loopgate.yaml');
  repo.git('commit', '-q', '--allow-empty', '-m', 'chore: keep the config out');
  const session = sessionIn(repo.dir, 's', { XDG_STATE_HOME: tempDir() });
  await session.prompt(`/loopgate --goal g ${NO_READERS} Make the failing test pass.`);
  t.match(repo.git('clean', '-fdx'), 'loopgate.yaml');
  t.match(await session.stop(), { decision: 'block', reason: /quantity/ });
});

t.test('without loopgate on the PATH, the plugin holds back only a task that asks for it', async (t) => {
  const PATH = tempDir();
  spawnSync('sh', ['-c', `ln -s "$(command -v grep)" '${PATH}'`]);
  for (const plugin of ['loopgate', 'gemini']) {
    const { hooks } = JSON.parse(readFileSync(`plugins/${plugin}/hooks/hooks.json`, 'utf8'));
    const [onPrompt, onStop] = Object.values(hooks).map(([group]) => (event) => {
      const options = { env: { PATH }, input: JSON.stringify(event), encoding: 'utf8' };
      const { status, stdout } = spawnSync('/bin/sh', ['-c', group.hooks[0].command], options);
      t.equal(status, 0);
      return JSON.parse(stdout || '{}');
    });
    t.same(onPrompt({ prompt: 'Hello.' }), {});
    t.match(onPrompt({ prompt: '/loopgate Fix it.' }), { decision: 'block', reason: /not on the PATH/ });
    t.match(onStop({}), { decision: undefined, systemMessage: /gates nothing/ });
  }
});
