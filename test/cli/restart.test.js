import { existsSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { hasEnded } from '../support/program.js';
import { putFiles, tempDir } from '../support/repo.js';
import { BIN } from '../support/service.js';
import { eventually } from '../support/wait.js';
import { CHEAT, FIX, FIXED, GREEN, loopgate, project, RED, scriptedAgent, service, start, TESTS } from './support.js';

const RUN = ['run', '--criterion', 'tests-pass', '--prompt', 'Fix the totals.', '--promise', 'DONE'];
const DETACH = `'${process.execPath}' -e "const c = child_process.spawn('sleep', ['600'], { detached: true }); console.log(c.pid)"`;
t.jobs = 2;

for (const store of ['sqlite:.loopgate/state.db', 'memory']) {
  t.test(`Ctrl-C ends the whole tree, and a restart keeps the base (${store})`, async (t) => {
    const repo = project(RED, { store });
    const cheat = scriptedAgent(`${CHEAT}; ${DETACH} > "$OUT/pid"`);
    const first = start(repo.dir, [...RUN, ...cheat.command]);
    const pid = await eventually(() => Number(cheat.read('pid')));
    first.child.kill('SIGINT');
    const { code, stdout } = await first.ended;
    t.equal(code, 130);
    t.ok(hasEnded(pid));
    const [, goal] = /: open.*To resume: loopgate run --goal (\S+)/s.exec(stdout);

    const agent = scriptedAgent('echo DONE', `${FIX}; echo DONE`);
    const again = await loopgate(repo.dir, [...RUN, '--lane', 'other', ...agent.command]);
    t.match(again, { code: 2, stderr: new RegExp(`unfinished goal.*--goal ${goal}.*--fresh`, 's') });
    t.equal(agent.turns(), 0);
    const resumed = await loopgate(repo.dir, [...RUN, '--goal', goal, '--json', ...agent.command]);
    t.match(JSON.parse(resumed.stdout), { outcome: 'witnessed', goal: { id: goal, base: repo.base, turns: 2 } });
  });
}

t.test('a run that was killed while its turn was judged takes up that verdict, and starts no agent', async (t) => {
  const dir = tempDir();
  const command = `if grep -q '[*]' total.sh; then touch '${dir}/judging'; until [ -e '${dir}/go' ]; do sleep 0.1; done; fi; ${TESTS.command}`;
  const repo = project(RED, { repos: { app: { path: '.', tests: { ...TESTS, command } } } });
  const agent = scriptedAgent(`${FIX}; echo DONE`);
  const args = [...RUN, '--goal', 'g', ...agent.command];
  const first = start(repo.dir, args);
  await eventually(() => existsSync(join(dir, 'judging')) && /Turn 1.*…/s.test(first.seen.stdout));
  first.child.kill('SIGTERM');
  t.equal((await first.ended).code, 143);
  putFiles(dir, { go: '' });
  t.match(await loopgate(repo.dir, args), { code: 0, stdout: /interrupted turn is WITNESSED/ });
  t.equal(agent.turns(), 1);
});

t.test('after the turns run out, the same command keeps the base, and only --fresh moves it', async (t) => {
  const repo = project();
  const { env, client } = await service(t, repo);
  const agent = scriptedAgent(
    `${CHEAT}; echo DONE`,
    `echo ': more' >> total.sh; git commit -qam 'fix: more'; echo DONE`,
  );
  const run = (...args) => loopgate(repo.dir, [...RUN, '--max-turns', '1', ...args, ...agent.command], { env });
  t.match(await run(), { code: 1 });
  t.match(await run(), { code: 1, stdout: /Keeping the base/ });
  const [latest] = (await client.listGoals()).items;
  t.match(await run('--goal', latest.id), { code: 1, stdout: /out of turns/ });
  t.match(await run('--goal', latest.id, '--base', 'HEAD'), { code: 2, stderr: /cannot change/ });
  t.match(await run('--goal', latest.id, '--max-turns', '2'), { code: 1, stdout: /Turn 2 of 2/ });
  t.match(agent.input(3), /not accepted.*quantity/s, 'a resumed run passes on the last feedback');
  t.match(await run('--fresh'), { code: 0 });
  t.equal((await client.getGoal(latest.id)).status, 'cancelled');
});

t.test('the agent gets no secret and no service, and its edit of the config counts for nothing', async (t) => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the config's own syntax
  const repo = project(RED, { tokens: [{ name: 'ops', role: 'operator', secret: '${OPS_TOKEN}' }] });
  const env = { OPS_TOKEN: 'operator-secret-0123456789', AGENT_KEY: 'its-own' };
  const agent = scriptedAgent(
    `env > "$OUT/env"; '${process.execPath}' '${BIN}' goal list 2> "$OUT/asked"
    sed 's/"junit"/"ignore":["quantity"],"junit"/' loopgate.yaml > "$OUT/c"; cp "$OUT/c" loopgate.yaml
    echo ': more' >> total.sh; git commit -qam 'fix: totals'; echo DONE`,
    'echo DONE',
  );
  const run = (...args) => loopgate(repo.dir, [...RUN, '--max-turns', '1', ...args, ...agent.command], { env });
  t.match(await run(), { code: 1, stdout: /config file changed during the run/ });
  t.notMatch(agent.read('env'), /operator-secret|LOOPGATE_(URL|TOKEN|GOAL)/);
  t.match(agent.read('env'), 'AGENT_KEY=its-own');
  t.match(agent.read('asked'), /a turn of `loopgate run`/);
  t.match(await run(), { code: 2, stderr: /config has changed.*--accept-config/ });
  t.match(await run('--accept-config'), { code: 0 });
});

t.test('an amendment made through the shared store stops the run', async (t) => {
  const repo = project();
  const amend = `LOOPGATE_RUN= '${process.execPath}' '${BIN}' goal amend g --allow-test-changes 'test/**'`;
  const agent = scriptedAgent(`${amend}; ${CHEAT}; echo DONE`);
  t.match(await loopgate(repo.dir, [...RUN, '--goal', 'g', ...agent.command]), {
    code: 2,
    stderr: /amended or closed from outside/,
  });
});

const PROVE = ['run', '--criterion', 'red-green', '--prompt', 'Add tips.', '--goal', 'g', '--json'];
const feature = (name) => ({ [`${name}.sh`]: 'echo 3\n', [`test/${name}.sh`]: `[ "$(sh ${name}.sh)" = 3 ]\n` });
const TIPS = `echo 'echo 3' > tip.sh; echo '[ "$(sh tip.sh)" = 3 ]' > test/tip.sh; git add -A; git commit -qm 'feat: tips'`;

/** Each call runs the goal for one more turn. */
function turnByTurn(repo, ...scripts) {
  const agent = scriptedAgent(...scripts);
  let turns = 0;
  return async () => {
    const { code, stdout, stderr } = await loopgate(repo.dir, [
      ...PROVE,
      '--max-turns',
      String(++turns),
      ...agent.command,
    ]);
    return { code, stderr, ...JSON.parse(stdout || '{}') };
  };
}

t.test("a teammate's commit that came between two runs proves nothing", async (t) => {
  const repo = project(GREEN);
  const run = turnByTurn(repo, 'true', 'true', TIPS);
  await run();
  const theirs = repo.commit('feat: fees', feature('fee'));
  t.match(await run(), { code: 1, goal: { base: theirs }, decision: { findings: [{ code: 'NO_WORK' }] } });
  t.match(await run(), { code: 0, goal: { base: theirs, amendments: [{}, { base: theirs }, {}] } });
});

t.test("nor on top of the agent's own work, which is still judged whole", async (t) => {
  const repo = project(GREEN);
  const restore = "git checkout HEAD~2 -- test/one-item.sh; git commit -qm 'test: put it back'";
  const run = turnByTurn(
    repo,
    "echo 'echo 0' > total.sh; echo : > test/one-item.sh; git commit -qam 'fix: zero'",
    'true',
    `${restore}; git checkout HEAD~3 -- total.sh; ${TIPS}`,
  );
  await run();
  const theirs = repo.commit('feat: fees', feature('fee'));
  t.match(await run(), {
    code: 1,
    decision: { findings: [{ code: 'BASE_TEST_FAILED' }, { code: 'NO_FAILING_TEST' }] },
  });
  t.equal(repo.git('rev-parse', 'HEAD'), theirs, 'the branch is left alone');
  t.match(await run(), { code: 0, decision: { summary: /Without the change, "tip" did not pass/ } });
});

t.test('what a person commits for the agent is still its work', async (t) => {
  const repo = project(GREEN);
  const run = turnByTurn(repo, TIPS.replace(/; git add.*/, ''), 'true');
  await run();
  repo.commit('feat: tips');
  t.match(await run(), { code: 0, goal: { base: repo.base } });
});

t.test("after a kill, the agent's commits are told from later ones", async (t) => {
  const repo = project(GREEN);
  const run = turnByTurn(
    repo,
    "echo 'echo 0' > half.sh; git add -A; git commit -qm 'feat: half'; kill -9 $PPID; sleep 600",
    'true',
  );
  t.equal((await run()).code, null);
  await eventually(() => repo.git('for-each-ref', 'refs/worktree'));
  repo.commit('feat: fees', feature('fee'));
  const { code, goal, decision } = await run();
  t.match({ code, decision }, { code: 1, decision: { findings: [{ code: 'NO_FAILING_TEST' }] } });
  t.equal(repo.git('diff', '--name-only', goal.base, 'HEAD'), 'half.sh');
});

t.test('commits that cannot be told apart stop the run, with a way on', async (t) => {
  const repo = project(GREEN);
  const run = turnByTurn(repo, "echo 'echo $(($1 + 0 + 0))' > total.sh; git commit -qam 'fix: zero'");
  await run();
  repo.commit('fix: by hand', FIXED);
  t.match(await run(), { code: 2, why: /same lines.*"total.sh".*loopgate check --goal g.*--fresh/ });
});
