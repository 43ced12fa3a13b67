import { Value } from '@sinclair/typebox/value';
import t from 'tap';
import { Report } from '#schemas/bench.js';
import { startService } from '../support/service.js';

const probe = ({ claim }) => ({ outcome: claim.replace('pending', 'not_yet'), retryable: claim === 'pending' });
const api = await startService(t, {}, { witnesses: { probe } });

t.test('the built-in corpus is labelled as simulated', async (t) => {
  const { body } = await api.get('/bench');
  t.match(body, { provenance: 'SIMULATED', not_yet: /invented/ });
  t.same([...Value.Errors(Report, body)], []);
  t.match(await api.get('/bench?lane=a'), { status: 400, body: { detail: /source=live/ } });
});

t.test('a large corpus is scored, or its bad line is named', async (t) => {
  const line = `${JSON.stringify({ id: 'e', turns: [{ claimed_done: true }, { claimed_done: true, witnessed: true }] })}\n`;
  const lines = line.repeat(20_000);
  t.match((await api.post('/bench', lines)).body, {
    provenance: 'SUPPLIED',
    naive: { false_done: 20_000 },
    gated: { accepted_done: 20_000 },
  });
  t.match(await api.post('/bench', `${lines}{"turns":1}`), { status: 400, body: { detail: /^Line 20001: turns/ } });
  t.match((await api.post('/bench', { corpus: 'mine', episodes: [] })).body, { corpus: 'mine', finding: /empty/ });
});

t.test('recorded goals are scored as what they are, and export to the same figures', async (t) => {
  const play = async (goal, claims, lane) => {
    await api.put(`/goals/${goal}`, { criteria: [{ kind: 'witness', source: 'probe', subject: 'x' }], lane });
    let last;
    for (const claim of claims)
      last = await api.post('/adjudicate', { goal, claimed_done: true, claim, turn_tokens: 10 });
    return last.body.id;
  };
  await play('trapped', ['not_yet', 'pending', 'witnessed'], 'a');
  const fooled = await play('refused-first', ['refused', 'witnessed']);
  await play('open', ['not_yet']);

  const live = async (filter = '') => (await api.get(`/bench?source=live${filter}`)).body;
  t.match(await live(), {
    provenance: 'OBSERVED',
    naive: { episodes: 2, accepted_done: 2, false_done: 1, rework_tokens: 10 },
    gated: { false_done: 0, total_turn_tokens: 40 },
    unknown: { turn_tokens: 0, slop_units: 3, gate_cost_tokens: 0 },
    live: { open_goals: 1, refused_claims: 1 },
    not_yet: /zero by construction/,
  });
  t.match(
    [await live('&lane=a'), await live('&repo=other'), await live('&until=2001-01-01T00:00:00Z')],
    [1, 0, 0].map((episodes) => ({ naive: { episodes } })),
  );

  await api.put(`/decisions/${fooled}/truth`, { truth: false });
  const { naive, gated, net_true, truth, unknown } = await live();
  t.same(truth, { labelled: 1, wrongly_witnessed: 1, wrongly_blocked: 0 });
  t.has(net_true, { rework_tokens_avoided: 10, wrong_block_tokens: 0 });

  const criterion = { kind: 'witness', source: 'probe', subject: 'x' };
  const loose = await api.post('/adjudicate', { claimed_done: true, claim: 'witnessed', criterion });
  await api.put(`/decisions/${loose.body.id}/truth`, { truth: false });
  t.match(await live(), { truth, live: { labels_without_goal: 1 }, not_yet: /1 truth label whose claim has no goal/ });
  t.match(await live('&lane=a'), { live: { labels_without_goal: 0 } });

  const exported = await api.get('/bench/episodes');
  t.has((await api.post('/bench', exported.text, { 'content-type': 'application/x-ndjson' })).body, {
    naive,
    gated,
    net_true,
    truth,
    unknown,
  });
  t.match(await api.get('/bench/episodes?since=2030-13-01T00:00:00Z'), { status: 400 });
});
