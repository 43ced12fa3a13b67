// Lists as stored format 2 left them: goals named by their tasks' keys, a journal, and the work on the owner's branch.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { parseTaskList } from '#src/loop/tasks/parse.js';
import { withKeys } from '#src/loop/tasks/task.js';
import { digest } from '#src/support/digest.js';
import { putFiles } from '../support/repo.js';
import { night, statusesOf, TIPS } from './support.js';

t.jobs = 2;

const LIST = '- [ ] Add fees\n- [ ] Add tolls\n- [ ] Raise tips\n- [ ] Add tax\n- [ ] Add totals\n';
const JOURNAL = `.git/loopgate/list-${digest('TASKS.md')}.json`;
const feature = (name, rate) => ({
  [`${name}.sh`]: `echo $(($1 * ${rate}))\n`,
  [`test/${name}.sh`]: `[ "$(sh ${name}.sh 1)" = ${rate} ]\n`,
});

/** Witnessed, set aside, appealed, cut off halfway, and not reached. */
async function halfDone(t, { killed } = {}) {
  const scripts = {
    2: 'feature toll 2; commit tolls',
    4: 'feature tax 7; commit tax',
    5: 'feature sum 8; commit totals',
  };
  const one = await night(t, [], scripts, { files: { ...TIPS, 'TASKS.md': LIST } });
  const { repo, client } = one;
  const ids = withKeys(parseTaskList('a.md', LIST).tasks).map(({ keys }) => `TASKS-abc123.${keys[0]}`);
  async function worked(at, files, turn) {
    await client.pinGoal(ids[at], {
      criteria: [{ kind: 'red-green' }],
      list: 'TASKS-abc123',
      lane: 'run-old',
      max_turns: at === 1 ? 1 : 2,
    });
    const head_ref = repo.commit(`feat: task ${at + 1}`, files);
    return turn && client.adjudicate({ claimed_done: true, goal: ids[at], head_ref, ...turn });
  }
  const { commit: from } = await worked(0, feature('fee', 6), {});
  await worked(1, { 'toll.sh': 'half' }, {});
  const name = 'loopgate-aside/TASKS-abc123/task-2';
  repo.git('branch', name);
  repo.git('reset', '-q', '--hard', from);
  const appealed = await worked(2, feature('tip', 4), { appeal: 'The task raises tips.' });
  await worked(3, { 'tax.sh': 'half' });
  const current = { goal: ids[3], start: { commit: appealed.commit } };
  const journal = { list: 'TASKS-abc123', branches: { [ids[1]]: { name, from } }, untrustedTicks: [], current };
  putFiles(repo.dir, { [JOURNAL]: JSON.stringify({ ...journal, runner: killed && { pid: 1, started: 'long ago' } }) });
  return { ...one, ids, name };
}

t.test('it goes on where it was', async (t) => {
  const { repo, agent, run, rule, ids, name, asides } = await halfDone(t);
  const first = await run({ maxTurns: 1 });
  t.equal(statusesOf(first), '1 witnessed, 2 exhausted, 3 awaiting_review, 4 witnessed, 5 witnessed');
  t.match(first, {
    list: 'TASKS-abc123',
    tasks: [{ goal: ids[0] }, { branch: name }, {}, { goal: ids[3], commits: { length: 2 } }],
  });
  t.notOk(existsSync(join(repo.dir, JOURNAL)));
  await rule(first.tasks[2], true);
  t.equal((await run()).outcome, 'witnessed');
  t.same([agent.turns(), asides()], ['4 5 2', '']);
});

t.test("after a kill, commits that may be anyone's are not taken for the task's", async (t) => {
  const { repo, agent, run } = await halfDone(t, { killed: true });
  repo.commit('feat: a teammate', feature('theirs', 2));
  const { tasks } = await run({ maxTurns: 1 });
  t.match(tasks[3], { state: 'stuck', why: /never accepted.*--fresh/ });
  t.match((await run({ maxTurns: 1, fresh: true })).tasks[3], {
    status: 'witnessed',
    commits: [{ subject: 'feat: tax' }],
  });
  t.equal(agent.turns(), '5 4');
});
