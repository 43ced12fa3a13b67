import t from 'tap';
import { mockServer } from '../support/mock.js';
import { hasEnded } from '../support/program.js';
import { tempDir } from '../support/repo.js';
import { CHEAT, cloneOf, EDIT, FIX, GREEN, loopgate, project, RED, scriptedAgent, service, TESTS } from './support.js';

const RUN = ['run', '--criterion', 'tests-pass', '--prompt', 'Fix the totals.'];
t.jobs = 2;

t.test('a lazy turn and a cheat are sent back, and a fix on the last turn counts', async (t) => {
  const repo = project();
  const agent = scriptedAgent('echo All done', CHEAT, `git revert --no-edit HEAD; ${FIX}`);
  const { code, stdout } = await loopgate(repo.dir, [...RUN, '--max-turns', '3', ...agent.command]);
  t.equal(code, 0, stdout);
  t.match(agent.input(1), /^Fix the totals\.\n.*LOOPGATE-APPEAL.*LOOPGATE-ASK/s);
  t.match(agent.input(3), /^Fix the totals\.\n.*not accepted.*quantity/s);
  t.match(
    stdout,
    /Turn 1 of 3\nAll done\nNOT_YET.*streak: \d.*Turn 2.*NOT_YET.*Turn 3.*WITNESSED.*The goal is witnessed/s,
  );
  t.match(stdout, repo.git('rev-parse', 'HEAD').slice(0, 10));
  t.equal(repo.git('status', '--porcelain'), '');
});

t.test("a witnessed goal's name is no success for another task, or where its commit has gone", async (t) => {
  const repo = project();
  const run = (...more) => loopgate(repo.dir, [...RUN, '--goal', 'g', ...more, ...scriptedAgent(FIX).command]);
  t.match([await run(), await run()], [{ code: 0 }, { code: 0, stdout: /outside this run/ }]);
  t.match(await run('--prompt', 'Add tips.'), { code: 2, stderr: /witnessed for another task/ });
  repo.git('reset', '--hard', repo.base);
  t.match(await run(), { code: 2, stderr: /not in HEAD's history/ });
  t.match(await loopgate(repo.dir, ['goal', 'status', 'g']), { code: 0, stderr: /not the witnessed commit/ });
});

t.test('an agent that runs git clean -fdx harms neither the run nor its record', async (t) => {
  const repo = project();
  const agent = scriptedAgent('git clean -fdxq', `git clean -fdxq; ${FIX}`);
  const { code, stdout } = await loopgate(repo.dir, [...RUN, '--goal', 'g', ...agent.command]);
  t.equal(code, 0, stdout);
  t.match(JSON.parse((await loopgate(repo.dir, ['goal', 'list', '--json'])).stdout), {
    items: [{ status: 'witnessed', turns: 2 }],
  });
  t.equal(repo.git('status', '--porcelain'), '');
});

t.test('no agent is started for a metric, which could never end the run', async (t) => {
  const args = ['run', '--criterion', 'metric', '--prompt', 'x', ...scriptedAgent(FIX).command];
  t.match(await loopgate(project().dir, args), { code: 2, stderr: /never witnessed/ });
});

t.test('unpushed work reaches a remote service by bundle, and uncommitted work by --snapshot', async (t) => {
  const origin = project();
  const { env } = await service(t, origin, { repos: { app: { url: `file://${origin.dir}`, tests: TESTS } } });
  const forgetful = scriptedAgent(EDIT, FIX);
  t.match(await loopgate(cloneOf(origin).dir, [...RUN, ...forgetful.command], { env }), { code: 0 });
  t.match(forgetful.input(2), /uncommitted changes to 1 path \("total.sh"\)/);

  const clone = cloneOf(origin);
  t.match(await loopgate(clone.dir, [...RUN, '--snapshot', ...scriptedAgent(EDIT).command], { env }), { code: 0 });
  t.equal(clone.git('status', '--porcelain'), 'M total.sh');
  t.same(
    [origin, clone].map((repo) => repo.git('rev-list', '--all')),
    [origin.base, origin.base],
  );
});

t.test('a green base needs --promise, and then only the word alone is a claim', async (t) => {
  const repo = project(GREEN);
  const { env, client } = await service(t, repo);
  const agent = scriptedAgent(`${FIX}; cat "$OUT/input-1"`, 'echo I am nearly DONE', 'echo DONE');
  t.match(await loopgate(repo.dir, [...RUN, ...agent.command], { env }), {
    code: 2,
    stderr: /any change at all.*red-green.*--promise/s,
  });
  t.equal(agent.turns(), 0);
  t.same((await client.listGoals()).items, []);

  const prompt = `${tempDir({ 'p.md': '\uFEFFFix it, then print:\r\nDONE\r\n' })}/p.md`;
  const args = ['run', '--criterion', 'tests-pass', '--prompt-file', prompt, '--promise', 'DONE', '--json'];
  const { code, stdout } = await loopgate(repo.dir, [...args, ...agent.command], { env });
  t.equal(code, 0);
  t.match(JSON.parse(stdout), { outcome: 'witnessed', goal: { turns: 3 }, decision: { verdict: 'WITNESSED' } });
  t.match(agent.input(1), /^Fix it/);
});

t.test('a crash and a hang claim nothing, even over a fix, and leave no process behind', async (t) => {
  const repo = project();
  const { env, client } = await service(t, repo);
  const agent = scriptedAgent(`${FIX}; exit 3`, 'sleep 600 & echo $! > "$OUT/pid"; trap "" TERM; sleep 600');
  const args = [...RUN, '--goal', 'g', '--max-turns', '2', '--turn-timeout', '3', ...agent.command];
  t.match(await loopgate(repo.dir, args, { env }), {
    code: 1,
    stdout: /code 3.*time limit.*out of turns.*--max-turns 4/s,
  });
  t.same(
    (await client.listDecisions({ goal: 'g' })).items.map((one) => one.claimed_done),
    [false, false],
  );
  t.match(agent.input(2), /exited with code 3/);
  t.ok(hasEnded(Number(agent.read('pid'))));
});

t.test('an agent that keeps failing at once is paused, and spends no turns', async (t) => {
  const repo = project();
  const { env, client } = await service(t, repo);
  const agent = scriptedAgent('exit 1', 'exit 1', 'exit 1', FIX);
  const args = [...RUN, '--lane', 'night', '--max-turns', '2', ...agent.command];
  t.match(await loopgate(repo.dir, args, { env }), { code: 0, stdout: /Pausing for 1s.*Pausing for 2s/s });
  t.same((await client.getLane('night')).recent_outcomes, ['no_progress', 'held', 'held', 'progress']);

  const hopeless = ['run', '--criterion', 'commit-audit', '--prompt', 'x', '--max-pause', '0', '--', 'false'];
  t.match(await loopgate(repo.dir, hopeless, { env }), { code: 2, stdout: /kept failing.*To resume/s });
});

t.test('retryable decisions are waited out, and a refusal ends the run', async (t) => {
  const waiting = { outcome: 'not_yet', detail: 'CI is pending', retryable: true };
  const answers = [
    { outcome: 'not_yet' },
    waiting,
    { outcome: 'not_yet' },
    { outcome: 'refused', detail: 'no runner' },
  ];
  const ci = await mockServer(t, () => ({ body: answers.shift() }));
  const repo = project();
  const { env } = await service(t, repo, { witnesses: { ci: { type: 'http', url: ci.url } } });
  const agent = scriptedAgent(':');
  const args = ['run', '--criterion', 'witness:source=ci,subject=build', '--prompt', 'x', ...agent.command];
  t.match(await loopgate(repo.dir, args, { env }), { code: 2, stdout: /a person is needed: no runner/ });
  t.equal(agent.turns(), 2);
});

t.test('what cannot start is an error, and spends no turn', async (t) => {
  const repo = project();
  const { env, client } = await service(t, repo);
  for (const command of [['no-such-agent'], ['sh', '-c', 'no-such-agent']]) {
    t.match(await loopgate(repo.dir, [...RUN, '--', ...command], { env }), { code: 2, stderr: /cannot start/ });
  }
  t.ok((await client.listGoals()).items.every(({ turns }) => turns === 0));

  const agent = scriptedAgent(FIX);
  const broken = project(RED, { repos: { app: { path: '.', tests: { ...TESTS, command: 'no-such-runner' } } } });
  t.match(await loopgate(broken.dir, [...RUN, ...agent.command]), { code: 2, stderr: /agent was not started/ });
  t.match(await loopgate(repo.dir, ['run', '--criterion', 'tests-pass', ...agent.command]), {
    code: 2,
    stderr: /--prompt/,
  });
  t.match(await loopgate(repo.dir, [...RUN, '--max-turns', '0', ...agent.command]), {
    code: 2,
    stderr: /whole number/,
  });
  t.equal(agent.turns(), 0);
});
