import { once } from 'node:events';
import { Value } from '@sinclair/typebox/value';
import t from 'tap';
import { Decision } from '#schemas/decision.js';
import { ASYNC, decisionAt, heldRun } from '../support/held-run.js';
import { TestRepo } from '../support/repo.js';
import { startService } from '../support/service.js';
import { eventually } from '../support/wait.js';

const done = { claimed_done: true };
const probe = { ...done, criterion: { kind: 'witness', source: 'probe', subject: 'x' } };

async function setUp(t, witness) {
  const repo = new TestRepo({ 'a.js': 'one();\n' });
  const api = await startService(
    t,
    { repos: { app: { path: repo.dir } } },
    witness && { witnesses: { probe: witness } },
  );
  return { repo, api, judge: async (turn, headers) => (await api.post('/adjudicate', turn, headers)).body };
}

t.test('a real fix is witnessed, a comment is not, and both are stored', async (t) => {
  const { repo, api, judge } = await setUp(t);
  const commit = repo.commit('fix: call two', { 'a.js': 'two();\n' });
  const good = await judge(done);
  t.match(good, { verdict: 'WITNESSED', witness: 'diff-witnessed', commit, repo: 'app', caller: 'local' });
  repo.commit('fix: handle three', { 'a.js': '// three\ntwo();\n' });
  const bad = await judge({ ...done, claim: 'three works', turn_tokens: 5 });
  t.match(bad, { verdict: 'NOT_YET', witness: 'subject-only', feedback: /three works/, turn_tokens: 5 });
  t.same([...Value.Errors(Decision, good), ...Value.Errors(Decision, bad)], []);
  t.strictSame((await api.get(`/decisions/${good.id}`)).body, good);
  t.strictSame((await api.get('/decisions?lane=&goal=&verdict=&limit=&cursor=')).body, {
    items: [bad, good],
    next_cursor: null,
  });
  t.match((await api.get('/decisions?verdict=WITNESSED')).body.items, { length: 1, 0: { id: good.id } });
  t.match(await api.put(`/decisions/${good.id}/truth`, { truth: false }), { body: { truth: false } });
  t.match(
    [await api.get('/decisions/nope'), await api.put('/decisions/nope/truth', { truth: true })],
    [{ status: 404 }, { status: 404 }],
  );
});

t.test('a ref that cannot be used is refused with its cause', async (t) => {
  const { repo, judge } = await setUp(t);
  repo.commit('fix: call two', { 'a.js': 'two();\n' });
  for (const [turn, summary] of [
    [{ head_ref: 'nope' }, /no commit named "nope"/],
    [{ head_ref: '--output=x' }, /not a branch, tag or commit id/],
    [{ base_ref: 'gone' }, /no commit named "gone"/],
    [{ head_ref: 'HEAD~..HEAD', base_ref: 'HEAD~' }, /range/],
    [{ criterion: { kind: 'witness', source: 'constructor', subject: 'x' } }, /no witness named "constructor"/],
  ]) {
    t.match(await judge({ ...done, ...turn }), { verdict: 'REFUSED', reason: 'SCHEMA_UNREADABLE', summary });
  }
  t.match(await judge({ ...done, head_ref: 'HEAD~..' }), { verdict: 'WITNESSED' });
  t.match(await judge({ ...done, head_ref: 'HEAD~', base_ref: 'HEAD' }), {
    verdict: 'NOT_YET',
    feedback: /git rebase/,
  });
});

t.test('a repeated key gets the first answer and troubles the witness once', async (t) => {
  let asked = 0;
  const { api, judge } = await setUp(t, () => ({ outcome: 'witnessed', detail: String(++asked) }));
  const key = { 'idempotency-key': 'k' };
  const answers = await Promise.all(Array.from({ length: 8 }, () => judge({ ...probe, lane: 'a' }, key)));
  const reordered = await judge({ lane: 'a', claim: null, ...probe }, key);
  t.equal(new Set([...answers, reordered].map((answer) => JSON.stringify(answer))).size, 1);
  t.same([asked, (await api.get('/lanes/a/streak')).body.cycle], [1, 1]);
  t.match(await api.post('/adjudicate', probe, key), { status: 422, body: { detail: /another body/ } });
});

t.test('a caller that hangs up cancels the witness, and the turn leaves no trace', async (t) => {
  let signal;
  const { api } = await setUp(t, (_request, context) => new Promise(() => (signal = context.signal)));
  const caller = new AbortController();
  const asking = api.post('/adjudicate', { ...probe, lane: 'a' }, {}, caller.signal);
  await eventually(() => signal);
  const cancelled = once(signal, 'abort');
  caller.abort();
  await Promise.all([t.rejects(asking), cancelled]);
  t.same([(await api.get('/decisions')).body.items, (await api.get('/lanes')).body.items], [[], []]);
});

t.test('a stop lets a turn under way finish, and takes no new one', async (t) => {
  let finish;
  const { api, judge } = await setUp(t, () => new Promise((resolve) => (finish = resolve)));
  const underWay = judge(probe);
  await eventually(() => finish);
  const closed = api.close();
  t.match(await api.get('/readyz'), { status: 503 });
  t.match(await api.get('/healthz'), { status: 200 });
  t.match(await api.post('/adjudicate', done), { status: 503, headers: { 'retry-after': '2' } });
  finish({ outcome: 'witnessed' });
  t.match(await underWay, { verdict: 'WITNESSED' });
  await closed;
});

t.test('with several repos the turn must name one', async (t) => {
  const [a, b] = [new TestRepo({ a: 'a' }), new TestRepo({ b: 'b' })];
  const api = await startService(t, { repos: { a: { path: a.dir }, b: { path: b.dir } } });
  t.match(await api.post('/adjudicate', done), { status: 400, body: { detail: /repo is required.*a, b/ } });
  t.match(await api.post('/adjudicate', { ...done, repo: 'c' }), { status: 404 });
  t.match(await api.post('/adjudicate', { ...done, repo: b.dir }), { status: 400 });
  t.match(await api.post('/adjudicate', { ...done, repo: 'b' }), { body: { commit: b.base } });
});

t.test('several criteria are one decision and one cycle, on one commit', async (t) => {
  const commits = [];
  const { repo, api, judge } = await setUp(t, ({ subject }, { commit }) => {
    commits.push(commit);
    repo.commit('fix: move on meanwhile', { 'a.js': `call${commits.length}();\n` });
    return { outcome: subject, detail: `It is ${subject}.` };
  });
  const saying = (...outcomes) => outcomes.map((subject) => ({ ...probe.criterion, subject }));
  const turn = { ...done, lane: 'w', criteria: saying('witnessed', 'refused', 'not_yet') };
  const decision = await judge(turn, { 'idempotency-key': 'k' });
  t.match(decision, {
    verdict: 'NOT_YET',
    criteria: [{ verdict: 'WITNESSED' }, { verdict: 'REFUSED' }, { verdict: 'NOT_YET' }],
    feedback: /It is not_yet.*It is refused/s,
    lane: { cycle: 1 },
  });
  t.strictSame(await judge(turn, { 'idempotency-key': 'k' }), decision);
  t.same(commits, [repo.base, repo.base, repo.base]);
  t.same((await api.get('/decisions')).body.items, [decision]);

  t.match(await judge({ ...done, criteria: saying('witnessed', 'witnessed') }), { verdict: 'WITNESSED' });
  t.match(await judge({ ...done, criteria: [...saying('witnessed'), { kind: 'nonsense' }] }), { verdict: 'REFUSED' });
  t.match(await judge({ ...done, criteria: saying('witnessed'), head_ref: 'HEAD~..HEAD' }), {
    verdict: 'REFUSED',
    summary: /range/,
  });
  t.match(await judge({ ...turn, claimed_done: false }), { findings: { length: 1 }, criteria: undefined });
});

t.test('criteria that cannot go together are a 400 that says why', async (t) => {
  const { api } = await setUp(t);
  await api.put('/goals/g', { criteria: [{}] });
  for (const [turn, detail] of [
    [{ criteria: [{}], criterion: {} }, /criterion and criteria cannot both be sent/],
    [{ criteria: [{}], goal: 'g' }, /criteria cannot be sent with goal/],
    [{ criteria: [{}, { ref: 'HEAD~' }] }, /criteria\[1\].ref cannot be set/],
    [{ criteria: [] }, /criteria/],
    [{ criteria: Array(21).fill({}) }, /criteria/],
  ]) {
    t.match(await api.post('/adjudicate', { ...done, ...turn }), { status: 400, body: { detail } });
  }
});

t.test('a turn waits in the run queue if any of its criteria runs code', async (t) => {
  const run = heldRun(t);
  const repo = new TestRepo({ 'a.js': 'one();\n' });
  const commit = repo.commit('fix: call two', { 'a.js': 'two();\n' });
  const api = await startService(t, { ...run.config, repos: { app: { path: repo.dir } } });
  const { status, headers } = await api.post('/adjudicate', { ...done, criteria: [run.criterion, {}] }, ASYNC);
  t.equal(status, 202);
  repo.commit('fix: nothing', { 'a.js': '// nothing\ntwo();\n' });
  run.release();
  t.match(await decisionAt(api, headers.location), { verdict: 'WITNESSED', commit, criteria: { length: 2 } });
});
