import t from 'tap';
import { RetryableError } from '#src/support/errors.js';
import { startReceiver } from '../support/receiver.js';
import { TestRepo } from '../support/repo.js';
import { startService } from '../support/service.js';

const by = (subject) => ({ kind: 'witness', source: 'probe', subject });

async function setUp(t) {
  const repo = new TestRepo({ 'a.js': 'one();\n' });
  const probe = { answer: (subject) => ({ outcome: subject }), commits: [] };
  const witness = ({ subject }, { commit }) => probe.commits.push(commit) && probe.answer(subject);
  const api = await startService(t, { repos: { app: { path: repo.dir } } }, { witnesses: { probe: witness } });
  const turn = async (fields) => (await api.post('/adjudicate', { claimed_done: true, goal: 'g', ...fields })).body;
  return { repo, api, probe, turn };
}

t.test('a goal pins its base and criteria for good', async (t) => {
  const { repo, api, turn } = await setUp(t);
  const spec = { criteria: [{ kind: 'commit-audit' }] };
  t.match(await api.put('/goals/g', spec), {
    status: 201,
    body: { base: repo.base, status: 'open', turns: 0, max_turns: 50 },
  });
  t.match(await turn(), { verdict: 'NOT_YET', goal: { status: 'open', turns: 1 } });
  repo.commit('fix: call two', { 'a.js': 'two();\n' });
  t.match(await api.put('/goals/g', spec), { status: 200, body: { base: repo.base, turns: 1 } });
  t.match(await api.put('/goals/g', { ...spec, max_turns: 3 }), { status: 409 });
  for (const extra of [{ criterion: {} }, { base_ref: 'HEAD' }, { repo: 'other' }])
    t.match(await turn(extra), { status: 400 });
  t.match(await turn(), { verdict: 'WITNESSED', base: repo.base, goal: { status: 'witnessed', turns: 2 } });
  t.match(
    [await turn(), (await api.delete('/goals/g')).body, await turn({ goal: 'nope' })],
    [{ status: 409 }, { status: 409 }, { status: 404 }],
  );
});

t.test('a goal that could never be judged is not pinned', async (t) => {
  const { api } = await setUp(t);
  for (const [spec, detail] of [
    [{ criteria: [] }, /criteria must be a list of 1 to 20/],
    [{ criteria: [{}, { kind: 'tests-passs' }] }, /criteria\[1\]: There is no criterion kind/],
    [{ criteria: [{ kind: 'verify', plan: 'A' }] }, /needs phase/],
    [{ criteria: [{ ref: 'main' }] }, /criteria\[0\].ref/],
    [{ criteria: [{}], base: 'nope' }, /^base: .*nope/],
  ]) {
    t.match(await api.put('/goals/g', spec), { status: 400, body: { detail } });
  }
  t.same((await api.get('/goals')).body.items, []);
});

t.test('all criteria judge one commit, even if the branch moves meanwhile', async (t) => {
  const { repo, api, probe, turn } = await setUp(t);
  await api.put('/goals/g', { criteria: [by('witnessed'), by('refused'), by('not_yet')] });
  probe.answer = (outcome) => repo.commit('More') && { outcome };
  t.match(await turn(), {
    verdict: 'NOT_YET',
    criteria: [{ verdict: 'WITNESSED' }, { verdict: 'REFUSED' }, { verdict: 'NOT_YET' }],
  });
  t.same(probe.commits, [repo.base, repo.base, repo.base]);
});

t.test('history rewritten under the base is not yet done', async (t) => {
  const { repo, api, probe, turn } = await setUp(t);
  await api.put('/goals/g', { criteria: [by('witnessed'), by('witnessed')] });
  repo.git('commit', '--quiet', '--amend', '--message', 'Another start');
  t.match(await turn(), { verdict: 'NOT_YET', findings: { length: 1, 0: { code: 'NOT_FROM_BASE' } } });
  t.same(probe.commits, []);
});

t.test('turns run out, an amendment reopens, and a witnessed last turn wins', async (t) => {
  const { api, probe, turn } = await setUp(t);
  await api.put('/goals/g', { criteria: [by('not_yet')], max_turns: 1, lane: 'a', allow_test_changes: ['x'] });
  t.match(await turn(), { goal: { status: 'exhausted' } });
  t.match(await turn(), { status: 409, detail: /amend its max_turns/ });
  const amend = (body) => api.post('/goals/g/amendments', body);
  t.match([await amend({}), await amend({ max_turns: 1 })], [{ status: 400 }, { status: 400 }]);
  t.match((await amend({ allow_test_changes: ['y'] })).body, { status: 'exhausted', allow_test_changes: ['x', 'y'] });
  await api.put('/goals/squatter', { criteria: [{}], lane: 'a' });
  t.match(await amend({ max_turns: 2 }), { status: 409, body: { detail: /open goal squatter/ } });
  t.match(await api.delete('/goals/squatter'), { body: { status: 'cancelled' } });
  t.match((await amend({ max_turns: 2 })).body, {
    status: 'open',
    ended_at: undefined,
    amendments: [{ by: 'local' }, { max_turns: 2 }],
  });
  probe.answer = () => ({ outcome: 'witnessed' });
  const key = { 'idempotency-key': 'last' };
  const last = () => api.post('/adjudicate', { claimed_done: true, goal: 'g' }, key);
  t.match([await last(), await last()], Array(2).fill({ body: { goal: { status: 'witnessed', turns: 2 } } }));
});

t.test('concurrent turns cannot overspend a goal', async (t) => {
  const { api, turn } = await setUp(t);
  await api.put('/goals/g', { criteria: [by('not_yet')], max_turns: 3 });
  const answers = await Promise.all(Array.from({ length: 10 }, () => turn()));
  t.same(answers.map(({ goal, status }) => goal?.turns ?? status).sort(), [1, 2, 3, ...Array(7).fill(409)]);
  t.equal((await api.get('/decisions?goal=g')).body.items.length, 3);
});

t.test('retryable and held turns spend nothing', async (t) => {
  const { api, probe, turn } = await setUp(t);
  await api.put('/goals/g', { criteria: [by('not_yet')], lane: 'a' });
  const guard = { paused: true };
  t.match(await turn({ claimed_done: false, guard }), { goal: { turns: 0 }, lane: { cycle: 1, last_outcome: 'held' } });
  t.match(await turn({ guard }), { goal: { turns: 1 }, lane: { cycle: 2, last_outcome: 'held' } });
  probe.answer = () => Promise.reject(new RetryableError('CI is away'));
  t.match(await turn(), { verdict: 'REFUSED', retryable: true, goal: { turns: 1 }, lane: { cycle: 2 } });
});

t.test("only its open goal's turns move a lane, and only by evidence", async (t) => {
  const { repo, api, turn } = await setUp(t);
  await api.put('/goals/g', { criteria: [{}, by('not_yet')], lane: 'a' });
  for (const intruder of [
    await api.post('/lanes/a/streak', { actionable: true, events: [{ kind: 'pr_opened' }] }),
    await api.post('/adjudicate', { claimed_done: false, lane: 'a' }),
    await api.put('/goals/h', { criteria: [{}], lane: 'a' }),
  ]) {
    t.equal(intruder.status, 409);
  }
  const streakAfter = async (claimed_done, files) => {
    if (files) repo.commit('fix: change it', files);
    return (await turn({ claimed_done })).lane.no_progress_streak;
  };
  t.equal(await streakAfter(false), 1, 'the base is not new');
  t.equal(await streakAfter(false, { 'progress.txt': 'did lots', '.ralph/a/b': 'x' }), 2, 'bookkeeping');
  t.equal(await streakAfter(true), 3, 'a bare claim');
  t.match((await api.get('/lanes/a/streak')).body.escalation, { unmoved: ['g'] });
  t.equal(await streakAfter(true, { 'a.js': 'two();\n' }), 0, 'the audit is cleared');
  t.equal(await streakAfter(false, { 'a.js': 'three();\n' }), 0, 'one try at what is left');
  t.equal(await streakAfter(false, { 'a.js': 'four();\n' }), 1, 'and another');
});

t.test('turns are added to whatever the goal has by then', async (t) => {
  const { api } = await setUp(t);
  await api.put('/goals/g', { criteria: [{}], max_turns: 1, allow_test_changes: ['a', '!a'] });
  const amend = (body) => api.post('/goals/g/amendments', body);
  await amend({ max_turns: 80 });
  t.match((await amend({ add_turns: 10 })).body, { max_turns: 90 });
  t.same((await amend({ allow_test_changes: ['a'] })).body.allow_test_changes, ['!a', 'a'], 'the newest glob decides');
  for (const body of [{ add_turns: 1, max_turns: 99 }, { add_turns: 100_000 }, { accept_rules: false }])
    t.equal((await amend(body)).status, 400);
});

t.test('a goal shows when its witnessed claim is labelled not done, until the label is removed', async (t) => {
  const { repo, api, turn } = await setUp(t);
  await api.put('/goals/g', { criteria: [by('witnessed')], list: 'night' });
  await api.put('/goals/other', { criteria: [{}] });
  const label = `/decisions/${(await turn()).id}/truth`;
  await api.put(label, { truth: false });
  const { items } = (await api.get('/goals?list=night')).body;
  t.match(items, { length: 1, 0: { witnessed_commit: repo.base, labelled_not_done: true } });
  t.match((await api.delete(label)).body, { verdict: 'WITNESSED', truth: undefined });
  t.match((await api.get('/goals/g')).body, { labelled_not_done: undefined });
});

t.test("the agent's words are kept, up to a limit, with or without a claim", async (t) => {
  const { api, turn } = await setUp(t);
  await api.put('/goals/g', { criteria: [by('not_yet'), by('witnessed')] });
  const claim = 'word '.repeat(100_000);
  t.equal((await turn({ claimed_done: false, claim })).claim.length, 4000);
  t.equal((await turn({ claim })).request.claim.length, 4000);
  t.ok((await api.get('/decisions')).text.length < 25_000);
});

t.test('a loop that gives up tells a person, in ids alone', async (t) => {
  const receiver = await startReceiver(t);
  const api = await startService(t, { notify: [receiver.config] });
  await api.put('/goals/g', { criteria: [{}], lane: 'a' });
  t.same((await api.post('/give-ups', { reason: 'agent_failing', goal: 'g' })).body, { receivers: 1 });
  t.equal((await api.post('/give-ups', { reason: '@everyone look' })).status, 400);
  await receiver.has(1);
  t.match(receiver.taken, [{ type: 'run.gave_up', data: { goal: 'g', lane: 'a', reason: 'agent_failing' } }]);
  t.match((await api.get('/goals/g')).body, { status: 'open', gave_up: { reason: 'agent_failing' } });
  await api.post('/adjudicate', { claimed_done: false, goal: 'g' });
  t.match((await api.get('/goals/g')).body, { status: 'open', gave_up: undefined }, 'until the loop is back');
});
