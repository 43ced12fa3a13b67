import t from 'tap';
import { FIX, loopgate, project, RED, scriptedAgent } from '../cli/support.js';
import { startReceiver } from '../support/receiver.js';
import { night, statusesOf } from './support.js';

/** A line of shell that fails as Codex does. */
const fails = (message) => `echo '${JSON.stringify({ type: 'turn.failed', error: { message } })}'; exit 1`;
const SHORT_LIMIT = fails('You have hit your usage limit. Try again in 1s.');
const LONG_LIMIT = fails('You have hit your usage limit. Try again in 2 days.');
const NO_CREDIT = fails('Quota exceeded. Check your plan and billing details.');
const SIGNED_OUT = fails('Your access token could not be refreshed.');
const OWN_LIMIT = fails('Prompt is too long');
const AGREES = `echo '{"objections":[]}' > loopgate-review.json`;
const EXAMINES = `echo '{"kind":"behaviour"}' > loopgate-terms.json`;

function reader(...turns) {
  const { command, ...rest } = scriptedAgent(...turns);
  return { ...rest, command: command.slice(1) };
}

t.test('agents side by side wait for a reset, and go on from their work', async (t) => {
  const scripts = {
    1: [`feature tip 3; commit tips; ${SHORT_LIMIT}`, 'true'],
    2: [`feature fee 2; ${SHORT_LIMIT}`, 'commit fees'],
  };
  const { run, said } = await night(t, ['Add tips', 'Add fees'], scripts);
  t.match(await run({ parallel: 2, maxTurns: 1 }), { outcome: 'witnessed', tasks: [{ turns: 1 }, { turns: 1 }] });
  t.match(said(), /The agent has met a usage limit, which resets at .* No turn is spent/);
});

t.test('an empty account stops every agent at once, and the list resumes with all their work', async (t) => {
  const scripts = {
    1: [`feature tip 3; until [ -f "$OUT/began" ]; do sleep 0.1; done; ${NO_CREDIT}`, 'commit tips'],
    2: ['feature fee 2; touch "$OUT/began"; sleep 3600', 'commit fees'],
  };
  const { run, client, agent } = await night(t, ['Add tips', 'Add fees', 'Add tax'], {
    ...scripts,
    3: 'feature tax 4; commit tax',
  });
  const stopped = await run({ parallel: 2, maxTurns: 1 });
  t.match(stopped, { outcome: 'gave_up', reason: 'out_of_credit', why: /Quota exceeded/, warnings: { length: 0 } });
  t.match(await client.getGoal(stopped.at), { status: 'open', turns: 0, gave_up: { reason: 'out_of_credit' } });
  t.notMatch(agent.turns(), '3');
  t.equal(statusesOf(await run({ maxTurns: 1 })), '1 witnessed, 2 witnessed, 3 witnessed');
});

t.test("a list's readers wait as the agent does, and stop the list with nothing lost", async (t) => {
  const { run, agent, said } = await night(t, ['Add tips'], { 1: 'feature tip 3; commit tips' });
  const examiner = reader(SIGNED_OUT, SHORT_LIMIT, OWN_LIMIT, EXAMINES);
  const reviewer = reader(SHORT_LIMIT, LONG_LIMIT, OWN_LIMIT, AGREES);
  const again = () => run({ examiner, reviewer, maxTurns: 1 });
  t.match(await again(), { reason: 'signed_out', why: /^The examiner is not signed in/ });
  t.match(await again(), {
    reason: 'usage_limit',
    why: /^The reviewer .* resets at/,
    tasks: [{ turns: 0, review: undefined }],
  });
  t.match(await again(), { outcome: 'witnessed', tasks: [{ turns: 1 }] });
  t.same([agent.turns(), examiner.turns(), reviewer.turns()], ['1', 4, 4]);
  t.same(said().match(/The \w+(?= .*Pausing)/g), ['The examiner', 'The reviewer']);
});

t.test('a person is told the cause once, whichever role meets it, and the goal resumes', async (t) => {
  const receiver = await startReceiver(t);
  const repo = project(RED, { notify: [receiver.config] });
  const agent = scriptedAgent(`${FIX}; ${LONG_LIMIT}`, 'true');
  const [examiner, reviewer] = [reader(NO_CREDIT, EXAMINES), reader(SIGNED_OUT, AGREES)];
  const readers = ['--examiner', examiner.command.join(' '), '--reviewer', reviewer.command.join(' ')];
  const terms = ['--goal', 'g', '--criterion', 'tests-pass', '--prompt', 'Multiply by quantity.', '--max-turns', '1'];
  const codes = [];
  while (codes.length < 4) codes.push((await loopgate(repo.dir, ['run', ...terms, ...readers, ...agent.command])).code);
  t.same(codes, [2, 1, 2, 0]);
  t.equal(agent.turns(), 2);
  t.match(receiver.taken, [
    { type: 'run.gave_up', data: { reason: 'out_of_credit' } },
    { type: 'run.gave_up', data: { reason: 'usage_limit', goal: 'g', resets_at: /^\d{4}-/ } },
    { type: 'run.gave_up', data: { reason: 'signed_out', goal: 'g' } },
  ]);
  t.equal(receiver.taken.length, 3);
});

t.test("an agent's own limit spends turns, and a refused git command ends no list", async (t) => {
  const state = { input: { command: 'git push' }, error: 'The user has specified a rule' };
  const refused = `echo '${JSON.stringify({ type: 'tool_use', sessionID: 's', part: { tool: 'bash', state } })}'`;
  const { run, agent } = await night(t, ['Add fees', 'Add tips'], {
    1: OWN_LIMIT,
    2: [refused, 'feature tip 3; commit tips'],
  });
  t.equal(statusesOf(await run()), '1 exhausted, 2 witnessed');
  t.equal(agent.turns(), '1 1 2 2');
});
