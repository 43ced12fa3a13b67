import { once } from 'node:events';
import { Value } from '@sinclair/typebox/value';
import t from 'tap';
import { Decision } from '#schemas/decision.js';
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
