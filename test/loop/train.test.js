// How work lands: appeals, rulings, conflicts, and an owner who goes on working.
import t from 'tap';
import { putFiles, tempDir } from '../support/repo.js';
import { eventually } from '../support/wait.js';
import { APPEAL, night, statusesOf, TIPS } from './support.js';

t.jobs = 2;

const files = TIPS;
const raise = (rate) => `feature tip ${rate}; commit 'tips of ${rate}'; ${APPEAL}`;
/** A feature that holds only where tips have the given rate. */
const gross = (rate) =>
  `echo 'echo $(($(sh tip.sh $1) + $1))' > gross.sh; echo '[ $(sh gross.sh 1) = ${rate + 1} ]' > test/gross.sh; commit gross`;
const THREE = ['Raise tips', 'Add fees', 'Add gross prices'];

t.test('an appeal holds up only the work that needs it, which lands with no turn once it is approved', async (t) => {
  const { repo, agent, run, rule, asides } = await night(
    t,
    THREE,
    { 1: raise(4), 2: 'feature fee 6; commit fees', 3: gross(4) },
    { files },
  );
  const first = await run({ maxTurns: 1 });
  t.equal(
    `${first.outcome}: ${statusesOf(first)}`,
    'awaiting_review: 1 awaiting_review, 2 witnessed, 3 awaiting_review',
  );
  t.equal(repo.git('log', '--format=%s', `${repo.base}..`), 'feat: fees');
  await rule(first.tasks[0], true);
  t.match(await run({ maxTurns: 1 }), {
    outcome: 'witnessed',
    tasks: [{ turns: 1, evidence: { summary: /ops approved/ } }, {}, { turns: 1 }],
  });
  t.equal(repo.git('log', '--format=%s', `${repo.base}..`), 'feat: gross\nfeat: tips of 4\nfeat: fees');
  t.same([agent.turns(), asides()], ['1 2 3', '']);
});

t.test(
  'rejected work leaves the train, even through a squash, and what needed it goes back to its agent',
  async (t) => {
    const scripts = {
      1: [raise(5), 'feature tip 3; commit undo'],
      2: 'feature fee 6; commit fees',
      3: [gross(5), gross(3)],
    };
    const { repo, agent, run, rule, read } = await night(t, THREE, scripts, { files });
    await rule((await run()).tasks[0], false, 'Not five.');
    repo.git('reset', '-q', '--soft', repo.base);
    repo.commit('feat: the night so far', { 'README.md': 'Shop' });
    t.equal(statusesOf(await run()), '1 exhausted, 2 witnessed, 3 witnessed');
    t.match(agent.input(1, 2), 'Not five.');
    t.match(agent.input(3, 2), /stands on a different commit.*not accepted.*gross/s);
    t.equal(read('tip.sh'), TIPS['tip.sh']);
    t.notMatch(repo.git('log', '--format=%s'), /tips/);
  },
);

t.test('an appeal behind a rejected one is heard again without it', async (t) => {
  const other = `feature total 2; rm test/one-item.sh; commit twice; ${APPEAL}`;
  const { repo, client, agent, run, rule } = await night(
    t,
    ['Raise tips', 'Double totals'],
    { 1: raise(5), 2: other },
    { files },
  );
  const first = await run({ maxTurns: 1 });
  await rule(first.tasks[0], false);
  const { tasks } = await run({ maxTurns: 1 });
  t.match(await client.getReview(tasks[1].review.id), { base: repo.base, appeal: /asks for this/ });
  t.equal((await client.getReview(first.tasks[1].review.id)).status, 'superseded');
  await rule(tasks[1], true);
  t.equal(statusesOf(await run({ maxTurns: 1 })), '1 exhausted, 2 witnessed');
  t.same([agent.turns(), repo.git('log', '--format=%s', `${repo.base}..`)], ['1 2', 'feat: twice']);
});

t.test('an approval holds through a clean replay, but not for what the agent changes after it', async (t) => {
  const padded = { ...TIPS, 'test/tip.sh': `# one\n#\n#\n#\n${TIPS['test/tip.sh']}` };
  const set = (rate) =>
    `echo 'echo $(($1 * ${rate}))' > tip.sh; sed -i.bak '$s/= ./= ${rate}/' test/tip.sh; rm test/*.bak; commit ${rate}`;
  async function approvedAndThen(theirs) {
    const one = await night(t, ['Raise tips'], { 1: [`${set(4)}; ${APPEAL}`, set(9)] }, { files: padded });
    await one.rule((await one.run()).tasks[0], true);
    one.repo.commit('test: a teammate', { 'test/tip.sh': padded['test/tip.sh'].replace('one', 'two'), ...theirs });
    return (await one.run()).tasks[0];
  }
  t.match(await approvedAndThen(), { status: 'witnessed', turns: 1 });
  const wantsNine = { 'test/nine.sh': '[ "$(sh tip.sh 1)" != 4 ]\n' };
  t.match(await approvedAndThen(wantsNine), {
    status: 'exhausted',
    evidence: { findings: [{ code: 'BASE_TEST_FAILED', blocking: true }] },
  });
});

t.test('a conflict goes back to the agent, and its markers never land, even after a stop', async (t) => {
  const note = (name) => `feature ${name} 3; echo ${name} > guide.txt; commit ${name}`;
  const { agent, run, read } = await night(t, ['Add tips', 'Add fees'], {
    1: `until [ -e "$OUT/began" ]; do sleep 0.1; done; ${note('tip')}`,
    2: [
      `touch "$OUT/began"; until [ -e "$OWNER/tip.sh" ]; do sleep 0.1; done; ${note('fee')}`,
      'echo > "$OUT/waits"; sleep 600',
      'cp guide.txt "$OUT/markers"; commit blindly',
      'echo both > guide.txt; commit merged',
    ],
  });
  const stop = new AbortController();
  const first = run({ parallel: 2, maxTurns: 3, signal: stop.signal });
  await eventually(() => agent.read('waits'), 120_000);
  stop.abort(new Error('Stopped.'));
  t.match(await first, { outcome: 'interrupted' });
  t.match(await run({ maxTurns: 3 }), { outcome: 'witnessed', tasks: [{ turns: 1 }, { turns: 3 }] });
  t.match(agent.input(2, 2), /conflicts with it in 1 path \("guide.txt"\)/);
  t.match(agent.read('markers'), /^<{7}.*\ntip\n={7}\nfee\n>{7}/);
  t.match(agent.input(2, 4), /Conflict markers are still in/);
  t.equal(read('guide.txt'), 'both\n');
});

for (const [what, path, ignored] of [
  ['edit', 'total.sh'],
  ['new file', 'draft.sh'],
  ['ignored file', '.env', '-f'],
]) {
  t.test(`work waits on a branch while the owner's ${what} is in the way`, async (t) => {
    const script = `feature tip 3; echo '# tips' >> ${path}; git add ${ignored ?? ''} ${path}; commit tips`;
    const { repo, agent, run, read } = await night(t, ['Add tips', 'Add fees'], {
      1: script,
      2: 'feature fee 6; commit fees',
    });
    repo.git('config', 'merge.autostash', 'true');
    putFiles(repo.dir, { [path]: 'mine' });
    const { outcome, tasks } = await run();
    t.match(
      { outcome, tasks },
      {
        outcome: 'awaiting_review',
        tasks: [{ state: 'blocked', why: path, needs_person: true }, { status: 'witnessed' }],
      },
    );
    t.same([read(path), repo.git('show', `${tasks[0].branch}:tip.sh`)], ['mine', 'echo $(($1 * 3))']);
    repo.git('stash', '--all');
    t.equal((await run()).outcome, 'witnessed');
    t.equal(agent.turns(), '1 2');
  });
}

t.test('work lands on the branch where the run began, wherever the owner has gone', async (t) => {
  const other = tempDir();
  const { repo, run } = await night(t, ['Add tips', 'Add fees'], {
    1: 'git -C "$OWNER" switch -qc elsewhere; feature tip 3; commit tips',
    2: `git -C "$OWNER" worktree add -q ${other} main; feature fee 6; commit fees`,
  });
  t.equal((await run()).outcome, 'witnessed');
  t.same(
    [repo.git('rev-parse', 'HEAD'), repo.git('log', '--format=%s', 'HEAD..main')],
    [repo.base, 'feat: fees\nfeat: tips'],
  );
  t.same([repo.git('status', '--porcelain'), repo.git('-C', other, 'status', '--porcelain')], ['', '']);
});

t.test('on a detached HEAD the work lands there, and no branch moves', async (t) => {
  const { repo, run } = await night(t, ['Add tips'], { 1: 'feature tip 3; commit tips' });
  repo.git('switch', '-q', '--detach');
  t.equal((await run()).outcome, 'witnessed');
  t.same([repo.git('rev-parse', 'main'), repo.git('log', '--format=%s', 'main..')], [repo.base, 'feat: tips']);
  t.equal(repo.git('status', '--porcelain'), '');
});

t.test('work is replayed and lands in a shallow clone', async (t) => {
  const { repo, run } = await night(t, ['Add tips'], {
    1: 'git log >/dev/null && feature tip 3; commit tips; git -C "$OWNER" commit -q --allow-empty -m "docs: later"',
  });
  putFiles(repo.dir, { '.git/shallow': `${repo.commit('docs: earlier', { 'README.md': 'Shop' })}\n` });
  repo.git('reflog', 'expire', '--expire=now', '--all');
  repo.git('prune');
  t.throws(() => repo.git('cat-file', '-e', repo.base), 'the older history is gone');
  t.equal((await run()).outcome, 'witnessed');
  t.equal(repo.git('log', '--format=%s'), 'feat: tips\ndocs: later\ndocs: earlier');
});

t.test('a branch that is being rebased is left alone', async (t) => {
  const pause = 'GIT_SEQUENCE_EDITOR="echo break >" git -C "$OWNER" rebase -q -i HEAD';
  const { repo, run } = await night(t, ['Add tips'], { 1: `${pause}; feature tip 3; commit tips` });
  t.match(await run(), { tasks: [{ state: 'blocked' }] });
  await t.rejects(run(), /rebase or a bisect is under way/);
  repo.git('rebase', '--continue');
  t.equal((await run()).outcome, 'witnessed');
});

t.test("the owner's own commits on a set-aside branch outlive its task", async (t) => {
  const { repo, run } = await night(t, ['Add tips'], {
    1: ['echo half > tip.sh; commit half', 'feature tip 3; commit tips'],
  });
  const [{ branch }] = (await run({ maxTurns: 1 })).tasks;
  repo.git('switch', '-q', branch);
  const mine = repo.commit('feat: my own try', { 'tip.sh': 'mine' });
  repo.git('switch', '-q', 'main');
  t.equal((await run()).outcome, 'witnessed');
  t.equal(repo.git('rev-parse', branch), mine);
});

t.test('rejected work that the owner had merged does not become its own base', async (t) => {
  const { repo, agent, run, rule } = await night(
    t,
    ['Raise tips'],
    { 1: [raise(5), 'feature tip 3; feature fee 6; commit mend'] },
    { files },
  );
  const [task] = (await run()).tasks;
  repo.git('merge', '-q', task.branch);
  repo.commit('docs: more', { 'README.md': 'Shop' });
  await rule(task, false);
  const [{ state, why }] = (await run()).tasks;
  t.same([state, agent.turns()], ['stuck', '1']);
  repo.git('revert', '--no-edit', /git revert (\S+)`/.exec(why)[1]);
  t.equal((await run()).outcome, 'witnessed');
});

t.test("earlier tasks' held-out tests guard later ones, even under the same path", async (t) => {
  const hidden = (name, rate) => ({
    'test/hidden.sh': `# test('hidden')\n[ "$(sh ${name}.sh 7919)" = ${7919 * rate} ]\n`,
  });
  const list = [
    { task: 'Add tips', holdout: hidden('tip', 3) },
    { task: 'Add fees', holdout: hidden('fee', 6) },
    'Add tax',
    'Add tolls',
  ];
  const { client, agent, run, rule } = await night(t, list, {
    1: 'feature tip 3; commit tips',
    2: 'feature fee 6; commit fees',
    3: ["feature tax 7; echo 'echo $(($1 + 2))' > tip.sh; commit tax", APPEAL],
    4: 'feature toll 8; commit tolls',
  });
  const first = await run();
  t.equal(statusesOf(first), '1 witnessed, 2 witnessed, 3 awaiting_review, 4 witnessed');
  t.match(agent.input(3, 2), /breaks 1 held-out test of earlier tasks/);
  t.notMatch(agent.input(3, 2), /7919/);
  t.match((await client.getReview(first.tasks[2].review.id)).items, [
    { code: 'HELD_OUT_FAILED', test_text: /tip.sh 7919/ },
  ]);
  t.match(first.tasks[3].evidence.summary, /No earlier task's held-out test was broken/);
  await rule(first.tasks[2], true);
  t.equal((await run()).outcome, 'witnessed');
});
