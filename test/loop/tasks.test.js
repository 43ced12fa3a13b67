import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { runTasks } from '#src/index.js';
import { GREEN, loopgate, project, service } from '../cli/support.js';
import { gitEnv, putFiles, tempDir } from '../support/repo.js';
import { listAgent, statusesOf } from './support.js';

t.jobs = 2;

async function workspace(t, list, scripts, files = {}) {
  const repo = project({ ...GREEN, ...files });
  putFiles(repo.dir, { 'todo.markdown': list });
  const { client } = await service(t, repo);
  const agent = listAgent(scripts);
  const file = join(repo.dir, 'todo.markdown');
  const criteria = [{ kind: 'red-green' }];
  const env = { ...process.env, ...gitEnv };
  const run = (more) => runTasks({ client, folder: repo.dir, file, agent, criteria, env, maxTurns: 1, ...more });
  return { repo, client, agent, file, run };
}

t.test('with a snapshot each accepted task is a commit, and an edited list keeps its goals', async (t) => {
  const { repo, client, agent, file, run } = await workspace(t, '- [ ] Add tips\n- [ ] Add fees\n', {
    1: ['feature tip 3', 'feature tax 7'],
    2: "echo half > fee.sh; sed -i.bak 's/\\[ \\]/[x]/' todo.markdown; rm *.bak",
    3: 'feature fee 6',
  });
  putFiles(repo.dir, { 'stray.sh': '' });
  await t.rejects(run({ snapshot: true }), /needs a clean checkout.*1 path \("stray.sh"\)/);
  repo.git('clean', '-fq', 'stray.sh');

  const events = [];
  const first = await run({ snapshot: true, onEvent: ({ type }) => events.push(type) });
  t.equal(statusesOf(first), '1 witnessed, 2 exhausted');
  t.equal(events.filter((type) => type === 'task_started').length, 2);
  t.equal(
    repo.git('log', '-1', '--format=%s %H'),
    `Add tips ${(await client.getGoal(first.tasks[0].goal)).witnessed_commit}`,
  );
  t.equal(repo.git('status', '--porcelain'), '');
  t.equal(repo.git('show', `${first.tasks[1].branch}:fee.sh`), 'half');

  putFiles(repo.dir, { 'todo.markdown': '# Later\r\n1. [ ] Add tax\r\n2. [ ] Add  tips\r\n3. [ ] Add fees\r\n' });
  const second = await run({ snapshot: true, maxTurns: 2 });
  t.match(second, { outcome: 'witnessed', tasks: [{}, { goal: first.tasks[0].goal }, { turns: 2 }] });
  t.equal(agent.turns(), '1 2 1 3');
  t.match(agent.input(3, 1), first.tasks[1].branch);
  t.match(await client.getGoal(second.tasks[2].goal), {
    base: repo.git('rev-parse', 'HEAD~'),
    list_place: { total: 3 },
  });

  repo.git('checkout', '-qb', 'other', repo.base);
  putFiles(repo.dir, { 'todo.markdown': '- [ ] Add tips\n' });
  t.match(await run({ file }), { outcome: 'exhausted', tasks: [{ status: 'skipped', why: /branch does not have/ }] });
});

t.test("an agent's ticks count for nothing, and a person's do", async (t) => {
  const { repo, agent, run } = await workspace(t, '- [ ] Add tips\n- [ ] Add fees\n- [ ] Add tax\n', {
    1: "feature tip 3; sed -i.bak 's/\\[ \\] Add fees/[x] Add fees/' todo.markdown; rm *.bak; commit tips; echo COMPLETE",
  });
  t.equal(statusesOf(await run()), '1 witnessed, 2 exhausted, 3 exhausted');
  putFiles(repo.dir, { 'todo.markdown': '- [x] Add tips\n- [x] Add fees\n- [x] Add tax\n' });
  t.equal(statusesOf(await run()), '1 witnessed, 2 exhausted, 3 skipped');
  t.equal(agent.turns(), '1 2 3');
});

t.test('setting aside loses no commit, no ignored file and not the list', async (t) => {
  const list = '- [ ] Add tips\n';
  const wander = `rm .gitignore; echo 1 > a.sh; commit one; git checkout -qb side HEAD~; echo 2 > b.sh; commit two; echo 3 > c.sh`;
  const careless = 'rm .gitignore; commit everything';
  const { repo, file, run } = await workspace(t, list, { 1: [careless, wander] }, { '.gitignore': '.env\n' });
  putFiles(repo.dir, { '.env': 'mine' });
  const branch = repo.git('symbolic-ref', 'HEAD');
  await run();
  t.same(
    [file, join(repo.dir, '.env')].map((path) => readFileSync(path, 'utf8')),
    [list, 'mine'],
  );

  await run({ maxTurns: 2 });
  t.same([repo.git('symbolic-ref', 'HEAD'), repo.git('rev-parse', 'HEAD')], [branch, repo.base]);
  t.equal(repo.git('status', '--porcelain'), '?? todo.markdown');
  const kept = repo.git('log', '--branches=loopgate-aside', '--format=%s');
  for (const subject of ['everything', 'one', 'two', 'uncommitted']) t.match(kept, subject);
});

/** Task 1 raises tips by too much and appeals, task 2 is done on top, and then task 1 is rejected. */
async function rejectedUnder(t, later, mend) {
  const appeal = "feature tip 5; commit tips; echo 'LOOPGATE-APPEAL: The task raises tips.'";
  const files = { 'tip.sh': 'echo $(($1 * 3))\n', 'test/tip.sh': '[ "$(sh tip.sh 1)" = 3 ]\n' };
  const space = await workspace(t, '- [ ] Raise tips\n- [ ] Add fees\n', { 1: [appeal, mend], 2: later }, files);
  space.repo.commit('docs: plan the night');
  const { tasks } = await space.run({ maxTurns: 2 });
  if (tasks[1].review) await space.client.ruleOnReview(tasks[1].review.id, { approve: true });
  await space.client.ruleOnReview(tasks[0].review.id, { approve: false });
  return { ...space, tasks: (await space.run()).tasks };
}

/** The same on node:test, whose files can fail to load. It stops after the rejection, and `run` gives task 1. */
async function rejectedOnNode(t, list, files, scripts) {
  const command = 'node --test --test-reporter=junit --test-reporter-destination=report.xml test/*.test.*js';
  const repo = project(files);
  const { client } = await service(t, repo, {
    repos: { app: { path: repo.dir, tests: { command, junit: 'report.xml' } } },
  });
  const [agent, file] = [listAgent(scripts), join(tempDir({ 'list.md': list }), 'list.md')];
  const options = { client, folder: repo.dir, file, agent, criteria: [{ kind: 'red-green' }], maxTurns: 2 };
  const run = async () => (await runTasks({ ...options, env: { ...process.env, ...gitEnv } })).tasks[0];
  const rule = async (approve) => client.ruleOnReview((await run()).review.id, { approve });
  await rule(false);
  return { run, rule };
}

t.test("a later task's test is no proof for a rejected task that was only undone", async (t) => {
  const { tasks } = await rejectedUnder(t, 'feature fee 6; commit fees', 'feature tip 3; commit undo');
  t.match(tasks, [
    { status: 'exhausted', evidence: { findings: [{ code: 'NO_FAILING_TEST' }] } },
    { status: 'witnessed' },
  ]);
});

t.test('nor is an old test that the later task changed, or a new one for its work', async (t) => {
  const doubles = "feature total 2; echo '[ $(sh total.sh 5 1) = 10 ]' > test/one-item.sh; rm test/total.sh";
  const cases = [
    [`${doubles}; commit twice; echo 'LOOPGATE-APPEAL: Totals double.'`, 'feature tip 3; commit undo'],
    ['feature fee 6; commit fees', 'feature tip 3; git mv test/fee.sh test/charge.sh; commit undo'],
    ['feature fee 6; commit fees', 'feature tip 3; cp test/fee.sh test/charge.sh; commit undo'],
  ];
  for (const [later, mend] of cases) {
    const { tasks } = await rejectedUnder(t, later, mend);
    t.match(tasks, [{ status: 'exhausted', why: /To drop the task/ }, { status: 'witnessed' }], mend);
    t.match(tasks[0].evidence.findings[0], { code: 'NO_FAILING_TEST' });
  }
});

t.test("a later task's module cannot go with its test file unseen, but the task's own can", async (t) => {
  const testOf = (name, value) =>
    `const { test } = require("node:test"), got = require("../${name}.js"); test("${name}", () => require("assert").equal(got, ${value}));`;
  const add = (name, value) =>
    `echo 'module.exports = ${value};' > ${name}.js; echo '${testOf(name, value)}' > test/${name}.test.js`;
  const remove = (name) => `rm ${name}.js test/${name}.test.js`;
  async function retake(mend) {
    const files = { 'tax.js': 'module.exports = 1;\n', 'test/tax.test.js': testOf('tax', 1) };
    const { run } = await rejectedOnNode(t, '- [ ] Add tips\n- [ ] Add fees\n', files, {
      1: [
        `${add('tax', 2)}; ${add('tip', 3)}; commit tips; echo 'LOOPGATE-APPEAL: The tax rises.'`,
        `${add('tax', 1)}; ${mend}; commit mend`,
      ],
      2: `${add('fee', 4)}; commit fees`,
    });
    return run();
  }
  t.match(await retake(remove('fee')), {
    status: 'exhausted',
    evidence: { summary: /as the list's later tasks left/ },
  });
  t.match(await retake(`${remove('tip')}; ${add('gratuity', 3)}`), { status: 'witnessed' });
});

t.test("a proof that shares its file with a later task's test goes to a person", async (t) => {
  const write = ({ tax, name = 'tax', tip }) => {
    const source = `export const tax = () => ${tax};${tip ? ' export const tip = () => 3;' : ''}`;
    const tests = [
      `import { test } from "node:test"; import { equal } from "node:assert"; import { tax${tip ? ', tip' : ''} } from "../bill.mjs";`,
      `test("${name}", () => equal(tax(), ${tax}));`,
      tip ? 'test("tip", () => equal(tip(), 3));' : '',
    ];
    return { 'bill.mjs': source, 'test/bill.test.mjs': tests.join('\n') };
  };
  const commit = (bill) => {
    const writes = Object.entries(write(bill)).map(([path, text]) => `echo '${text}' > ${path}`);
    return `${writes.join('; ')}; commit bill`;
  };
  const appeal = "echo 'LOOPGATE-APPEAL: The tax rises.'";
  const retake = (mend) =>
    rejectedOnNode(t, '- [ ] Raise the tax\n- [ ] Add tips\n', write({ tax: 10 }), {
      1: [`${commit({ tax: 25 })}; ${appeal}`, mend],
      2: commit({ tax: 25, tip: true }),
    });

  const undone = await (await retake(commit({ tax: 10, tip: true }))).run();
  t.match(undone, { status: 'exhausted', evidence: { summary: /cannot be told apart/ } });
  t.match(undone.evidence.findings[0], { code: 'HOLLOW_PROOF', path: 'test/bill.test.mjs', reviewable: true });

  for (const name of ['tax', 'a fifth']) {
    const { run, rule } = await retake(`${commit({ tax: 20, name, tip: true })}; ${appeal}`);
    await rule(true);
    t.match(await run(), { status: 'witnessed' }, name);
  }
});

t.test("a mend that must change a later task's test can appeal, with that diff", async (t) => {
  const fees = (total) =>
    `echo 'echo $(($(sh tip.sh $1) + $1))' > fee.sh; echo '[ $(sh fee.sh 1) = ${total} ]' > test/fee.sh`;
  const mend = `feature tip 4; ${fees(5)}; commit less; echo 'LOOPGATE-APPEAL: Fees include tips.'`;
  const { tasks, client, run } = await rejectedUnder(t, `${fees(6)}; commit fees`, mend);
  const { id, items } = await client.getReview(tasks[0].review.id);
  t.match(items, [{ subject: 'tip' }, { subject: 'fee', path: 'test/fee.sh', diff: /-.*= 6.*\+.*= 5/s }]);
  await client.ruleOnReview(id, { approve: true });
  t.equal((await run()).outcome, 'witnessed');
});

t.test('what was approved for a later task is not held against a rejected one', async (t) => {
  const later = "feature fee 6; rm test/one-item.sh; commit fees; echo 'LOOPGATE-APPEAL: It is in the way.'";
  const { tasks } = await rejectedUnder(t, later, 'feature tip 3; feature bonus 4; commit bonus');
  t.equal(statusesOf({ tasks }), '1 witnessed, 2 witnessed');
});

t.test('a rejected task may rewrite its own commit', async (t) => {
  const appeal = "feature total 2; rm test/one-item.sh; commit twice; echo 'LOOPGATE-APPEAL: It is in the way.'";
  const { repo, client, run } = await workspace(t, '- [ ] Add tips\n', {
    1: [appeal, 'git reset -q --hard HEAD~; feature tip 3; commit tips'],
  });
  repo.commit('docs: plan the night');
  const { outcome, tasks } = await run({ maxTurns: 2 });
  t.equal(outcome, 'awaiting_review');
  await client.ruleOnReview(tasks[0].review.id, { approve: false });
  t.match(await run(), {
    outcome: 'witnessed',
    tasks: [{ goal: tasks[0].goal, commits: [{ subject: 'feat: tips' }] }],
  });
});

t.test("an earlier run's report is not committed as work", async (t) => {
  const repo = project({ ...GREEN, 'TASKS.md': '- [ ] Add tips\n' });
  putFiles(repo.dir, { 'night.md': 'The night before.\n' });
  const args = ['run', '--tasks', 'TASKS.md', '--criterion', 'red-green', '--report', 'night.md', '--snapshot', '--'];
  t.match(await loopgate(repo.dir, [...args, ...listAgent({ 1: 'feature tip 3' }).command]), { code: 0 });
  t.equal(repo.git('show', '--name-only', '--format='), 'test/tip.sh\ntip.sh');
  t.match(readFileSync(join(repo.dir, 'night.md'), 'utf8'), /Add tips/);
});
