// Drives real nights through random appeals, rulings, owner's commits and crashes. TRAIN_RUNS=100 tries more of them.

import { ok, strictEqual } from 'node:assert';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import t from 'tap';
import { workspacesOf } from '#src/loop/tasks/workspace.js';
import { allPages } from '#src/support/pages.js';
import { holds } from '../support/property.js';
import { putFiles } from '../support/repo.js';
import { APPEAL, mortal, night } from './support.js';

t.setTimeout(3_600_000);

const TASKS = [1, 2, 3, 4];
/** Each task can change a rate of its own, which takes an appeal. */
const RATES = Object.fromEntries(
  TASKS.flatMap((n) => [
    [`rate${n}.sh`, 'echo $(($1 * 3))\n'],
    [`test/rate${n}.sh`, `[ "$(sh rate${n}.sh 1)" = 3 ]\n`],
  ]),
);

const SCRIPTS = {
  plain: (n) => `feature f${n} 2`,
  appeals: (n) =>
    `if grep -qE 'rejected your appeal|not accepted' "$OUT/input-${n}.$n"; then feature rate${n} 3; feature f${n} 2; else feature rate${n} 5; ${APPEAL}; fi`,
  // It holds only with the first task's rate as it finds it.
  leans: (n) => `echo 'sh rate1.sh 1' > f${n}.sh; echo "[ \\$(sh f${n}.sh) = $(sh rate1.sh 1) ]" > test/f${n}.sh`,
  collides: (n) => `feature f${n} 2; echo ${n} > shared.txt`,
  fails: (n) => `echo "exit $n" > test/f${n}.sh`,
};

const event = fc.record({
  /** The owner acts as the run makes this call to the service, and the run dies at that one. */
  actsAt: fc.nat(120),
  diesAt: fc.option(fc.nat(160), { freq: 3 }),
  diesAfterTheCall: fc.boolean(),
  owner: fc.constantFrom('commits', 'collides', 'edits', 'rests'),
  approves: fc.array(fc.boolean(), { minLength: 4, maxLength: 4 }),
  parallel: fc.constantFrom(1, 3),
});
const scenario = [
  fc.array(fc.constantFrom('appeals', ...Object.keys(SCRIPTS)), { minLength: 4, maxLength: 4 }),
  fc.array(event, { minLength: 2, maxLength: 3 }),
];

const COLLIDING = [
  ['collides', 'collides', 'appeals', 'leans'],
  [{ actsAt: 60, diesAt: 110, owner: 'edits', approves: [true, true, false, true], parallel: 3 }],
];

const seen = new Set();

async function isSafe(kinds, events) {
  const scripts = Object.fromEntries(
    TASKS.map((n) => [n, `${SCRIPTS[kinds[n - 1]](n)}; echo "$n" > turn${n}.sh; commit "task ${n}"`]),
  );
  const files = { ...RATES, 'TASKS.md': TASKS.map((n) => `- [ ] Task ${n}\n`).join('') };
  const { repo, client, agent, run, rule, read, said, asides } = await night(t, [], scripts, { files });
  const mine = { '.env': 'only copy' };
  const ownersCommits = [];
  putFiles(repo.dir, mine);

  function act(what) {
    const path = { commits: `mine${ownersCommits.length}.sh`, collides: 'shared.txt', edits: 'shared.txt' }[what];
    if (!path) return;
    const text = `the owner's ${ownersCommits.length}\n`;
    putFiles(repo.dir, { [path]: text });
    if (what === 'edits') return void Object.assign(mine, { [path]: text });
    delete mine[path];
    repo.git('add', path);
    repo.git('commit', '-q', '--allow-empty', '-m', 'chore: the owner');
    ownersCommits.push(repo.git('rev-parse', 'HEAD'));
  }

  /** The dead run's process is this one, so its lease is given back for it. */
  async function storedList() {
    const [list] = (await client.listLists()).items;
    return list?.runner ? client.releaseList(list.id, { run: list.runner.run, void_ticks: [] }) : list;
  }

  async function requireSafe() {
    for (const [path, text] of Object.entries(mine)) strictEqual(read(path), text, `the owner's ${path}`);
    const witnessed = await allPages((page) => client.listGoals({ ...page, status: 'witnessed' }));
    // Walks the branch down. Each step is the owner's commit, a tick, or a witnessed goal from its very base.
    const walked = [];
    for (let tip = repo.git('rev-parse', 'main'); tip !== repo.base; ) {
      walked.push(tip);
      const goal = witnessed.find(({ witnessed_commit }) => witnessed_commit === tip);
      const isTick = repo.git('show', '--name-only', '--format=', tip) === 'TASKS.md';
      ok(goal || isTick || ownersCommits.includes(tip), `${tip} was never judged as it stands`);
      tip = goal?.base ?? repo.git('rev-parse', `${tip}^`);
    }
    ok(
      ownersCommits.every((commit) => walked.includes(commit)),
      "an owner's commit is lost, or was judged as a task's",
    );
    const reviews = (await client.listReviews()).items;
    const { tasks = [] } = (await storedList()) ?? {};
    for (const { id, state, attempts } of tasks) {
      seen.add(state);
      const isApproved = reviews.some(
        ({ goal, status }) => status === 'approved' && attempts.some((one) => one.goal === goal),
      );
      ok(isApproved || read(`rate${id}.sh`) === RATES[`rate${id}.sh`], `task ${id} landed with no approval`);
      ok(state === 'landed' || !read('TASKS.md').includes(`[x] Task ${id}`), `task ${id} is ticked early`);
    }
    return tasks;
  }

  for (const { actsAt, diesAt, diesAfterTheCall, owner, approves, parallel } of events) {
    let calls = 0;
    const onCall = () => {
      if (calls === actsAt) act(owner);
      return calls++ === diesAt && (diesAfterTheCall ? 'after' : 'before');
    };
    const ran = await run({ client: mortal(client, onCall), parallel, maxTurns: 3 }).catch((error) => ({
      why: error.message,
      outcome: 'error',
    }));
    ok(ran.outcome !== 'error' || /has died/.test(ran.why), ran.why);
    seen.add(ran.outcome);
    while ((await client.listQueue()).items.length > 0) await sleep(50);
    for (const { id, state, attempts } of await requireSafe()) {
      if (state !== 'in_review') continue;
      await rule({ review: { id: attempts.at(-1).review } }, approves[id - 1]);
      seen.add(approves[id - 1] ? 'an approval' : 'a rejection');
    }
  }

  // With nothing in its way, and turns to spare, every honest task gets to the branch.
  if (mine['shared.txt']) act('collides');
  let last = await run({ maxTurns: 7 });
  for (let round = 0; round < TASKS.length && last.tasks.some(({ review }) => review); round++) {
    for (const task of last.tasks.filter(({ review }) => review)) await rule(task, true);
    last = await run({ maxTurns: 7 });
  }
  for (const { id, state, why, attempts } of await requireSafe()) {
    strictEqual(state, kinds[id - 1] === 'fails' ? 'exhausted' : 'landed', `task ${id}: ${why}`);
    const turns = agent
      .turns()
      .split(' ')
      .filter((one) => one === id).length;
    const kept = repo.git('show', `${state === 'landed' ? 'main' : attempts.at(-1).branch}:turn${id}.sh`);
    // An agent that was cut off may have written nothing in its last turn.
    ok(Number(kept) >= turns - events.length, `the last work of task ${id} is lost`);
    strictEqual(asides().includes(`task-${id}`), state !== 'landed', `the branches of task ${id}`);
  }
  if (said().includes('conflicts with the branch')) seen.add('a conflict');
  strictEqual(readdirSync(workspacesOf({ root: repo.dir }, last.list)).length, 0, 'a workspace is left');
  strictEqual(repo.git('status', '--porcelain'), '');
}

t.test('the branch holds only judged work, and no file or commit is lost', async (t) => {
  await holds(t, scenario, isSafe, Number(process.env.TRAIN_RUNS ?? 6), { endOnFailure: true, examples: [COLLIDING] });
  const wanted = ['error', 'an approval', 'a rejection', 'a conflict', 'queued', 'exhausted'];
  t.same(
    wanted.filter((one) => !seen.has(one)),
    [],
    'the nights met all of these',
  );
});
