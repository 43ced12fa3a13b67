import t from 'tap';
import { listPlan, RUN } from '../support/lists.js';
import { TestRepo } from '../support/repo.js';
import { startService } from '../support/service.js';

const repo = new TestRepo({ 'a.js': 'one();\n' });
const tokens = ['operator', 'reader'].map((role) => ({ name: role, role, secret: `${role}-secret-0123456789` }));
const service = await startService(t, { repos: { app: { path: repo.dir } }, tokens });
const [api, reader] = tokens.map(({ secret }) => service.as(secret));
const pin = (id, more) => api.put(`/goals/${id}`, { criteria: [{}], list: 'night', base: repo.base, ...more });

t.test("a list shows its goals' state, and takes writes from one run", async (t) => {
  t.equal((await api.get('/lists/night')).status, 404);
  t.match((await api.put('/lists/night', listPlan([{ key: 'tips' }]))).body, {
    running: true,
    tasks: [{ state: 'open' }],
  });
  await pin('g');
  const attempts = [{ goal: 'g', base: repo.base, head: repo.base, commits: [], behind: [] }];
  t.equal((await api.put('/lists/night/tasks/tips', { run: 'other', attempts })).status, 409);
  t.equal((await api.put('/lists/night/tasks/fees', { run: RUN, attempts })).status, 404);
  await api.put('/lists/night/tasks/tips', { run: RUN, attempts });
  await api.post('/lists/night/release', { run: RUN, void_ticks: [] });
  const { review } = (await api.post('/adjudicate', { claimed_done: false, goal: 'g', question: 'How much?' })).body;

  const task = { state: 'asking', title: 'Add tips', turns: 1, attempts: [{ goal: 'g', review: review.id }] };
  t.match((await api.get('/lists')).body.items, [{ id: 'night', running: false, tasks: [task] }]);
  t.same((await api.get('/lists?checkout=other')).body.items, []);
  t.notMatch((await reader.get('/lists/night')).text, /Add tips|TASKS/, "a task's words are the operator's");
});

t.test('a replay is judged once for free, and is no episode of the bench', async (t) => {
  const replay = repo.commit('fix: call two', { 'a.js': 'two();\n' });
  t.match((await pin('r', { replay })).body, { detail: /replay needs continues/ });
  t.match((await pin('r', { max_turns: 0 })).body, { detail: /at least 1/ });
  await pin('r', { continues: 'g', replay, max_turns: 0, lane: 'l' });
  const claim = (goal, head_ref) => api.post('/adjudicate', { claimed_done: true, goal, head_ref });
  t.equal((await claim('r', repo.base)).status, 409, 'other work needs a turn');
  t.match((await claim('r', replay)).body, {
    verdict: 'WITNESSED',
    replay: true,
    goal: { turns: 0 },
    lane: { cycle: 0 },
  });
  t.equal((await api.get('/bench/episodes')).text, '');

  await pin('s', { continues: 'g', replay: repo.base, max_turns: 5 });
  t.match((await claim('s', repo.base)).body, { verdict: 'NOT_YET', goal: { turns: 0 } });
  t.match((await claim('s', repo.base)).body, { replay: undefined, goal: { turns: 1 } });
});

t.test('a base does not move under a review', async (t) => {
  const base = repo.git('rev-parse', 'HEAD');
  t.equal((await api.post('/goals/g/amendments', { base })).status, 409);
  t.equal((await api.post('/goals/s/amendments', { base: 'f'.repeat(40) })).status, 400);
  t.match((await api.post('/goals/s/amendments', { base })).body, { base, amendments: [{ base, by: 'operator' }] });
});

t.test("an order needs no lease, outlives a run's writes, and its note is the operator's", async (t) => {
  await api.put('/lists/day', listPlan([{ key: 'tips' }]));
  const order = (body, key = 'tips') => api.post(`/lists/day/tasks/${key}/orders`, body);
  t.equal((await order({ action: 'drop' }, 'fees')).status, 404);
  t.equal((await order({ action: 'drop', commit: repo.base })).status, 400);
  t.equal((await order({ action: 'accept' })).status, 409);
  await order({ action: 'drop', note: 'Not this year.' });
  const write = (more) => api.put('/lists/day/tasks/tips', { run: RUN, attempts: [], ...more });
  t.equal((await write({ orders_seen: 0 })).status, 409);
  t.match((await write()).body.tasks, [{ state: 'dropped', orders: [{ by: 'operator', note: 'Not this year.' }] }]);
  t.notMatch((await reader.get('/lists/day')).text, 'Not this year');
});
