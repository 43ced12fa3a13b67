import t from 'tap';
import { LoopgateClient } from '#src/client/index.js';
import { FIXED, project, RED, service } from '../cli/support.js';

const TASK = 'Multiply by the quantity, and refuse a negative one.';
const MISSING = { why: 'A negative quantity is taken.', requirement: 'refuse a negative one' };
const NEGATIVE = { 'test/negative.sh': '! sh total.sh 5 -1\n' };

async function setUp(t, spec = {}) {
  const repo = project(RED);
  const { client, agentEnv } = await service(t, repo);
  const agent = new LoopgateClient({ url: agentEnv.LOOPGATE_URL, token: agentEnv.LOOPGATE_TOKEN });
  const terms = { criteria: [{ kind: 'red-green' }], task: TASK, reviewer: true, max_turns: 5, ...spec };
  const { base } = await client.pinGoal('g', terms);
  const commit = repo.commit('fix: multiply', FIXED);
  const claim = (more) => agent.adjudicate({ claimed_done: true, goal: 'g', ...more });
  const read = (reading) => client.recordReading('g', { commit: repo.git('rev-parse', 'HEAD'), ...reading });
  return { repo, client, agent, base, commit, terms, claim, read };
}
const codesOf = ({ findings = [] }) => findings.map(({ code, blocking }) => (blocking ? code : `(${code})`));
t.jobs = 2;

t.test("work is witnessed only with an operator's reading of that very work", async (t) => {
  const { repo, client, agent, commit, claim, read } = await setUp(t, {
    examination: { requirements: ['It scales.'] },
  });
  t.has(await claim(), {
    verdict: 'NOT_YET',
    retryable: true,
    awaits_reviewer: true,
    goal: { status: 'open', turns: 0 },
  });
  await t.rejects(agent.recordReading('g', { commit, objections: [] }), { status: 403 });
  await t.rejects(agent.listReadings('g'), { status: 403 });
  t.equal((await agent.getGoal('g')).examination, undefined);
  await t.rejects(read({}), { status: 400, message: /either objections/ });
  await t.rejects(read({ commit: 'f'.repeat(40), objections: [] }), { status: 400, message: /no commit/ });

  await read({ objections: [], cost: { tokens: 30, dollars: 0.1 } });
  await read({ objections: [MISSING], cost: { tokens: 30, dollars: 0.1 } });
  repo.commit('fix: more', { 'total.sh': 'echo $(($2 * $1))\n' });
  t.has(await claim(), { awaits_reviewer: true }, 'later work is not covered');
  await read({ objections: [], cost: { tokens: 12, dollars: 0.2 } });
  repo.commit('chore: notes', { 'progress.txt': 'Done.\n' });
  t.match(await claim(), { verdict: 'WITNESSED', summary: /did not object\.$/, goal: { turns: 1 } }, 'notes need none');
  t.same((await client.getGoal('g')).reviewer_cost, { tokens: 42, dollars: 0.3 }, 'a repeat is not counted');
  t.has(await client.bench({ source: 'live' }), { net_true: { gate_cost_tokens: 42 } });
});

t.test('an approval does not make up for a failed run', async (t) => {
  const { repo, claim, read } = await setUp(t);
  repo.commit('fix: wrong', { 'total.sh': 'echo 0\n' });
  t.notOk((await claim()).awaits_reviewer, 'the reviewer is not asked');
  await read({ objections: [] });
  t.match(await claim(), { verdict: 'NOT_YET', summary: /failed at the head/ });
});

t.test('an objection is a doubt, which the agent hears before a person does', async (t) => {
  const { client, claim, read } = await setUp(t);
  await read({ objections: [MISSING, { why: 'It hides errors.', path: 'total.sh', quote: '2>/dev/null' }] });
  const told = await claim({ appeal: 'About something else.' });
  t.same(codesOf(told), ['REVIEWER_OBJECTS', '(OBJECTION_UNFOUNDED)', '(APPEAL_NOT_HEARD)']);
  t.match(told.feedback, /Seen by the reviewer[\s\S]*A negative quantity is taken/);
  t.notMatch(told.feedback, 'hides errors');

  const { review } = await claim({ appeal: 'The caller checks that.' });
  t.match((await client.getReview(review.id)).items, [
    { code: 'REVIEWER_OBJECTS', related: [{ path: 'total.sh', diff: /\$1 \* \$2/ }] },
  ]);
  const { next_decision } = await client.ruleOnReview(review.id, { approve: true });
  t.match(await client.awaitDecision(next_decision), { verdict: 'WITNESSED', summary: /1 objection\. ops approved/ });
});

t.test('a key that the reviewer repeats reaches neither the agent nor the record', async (t) => {
  const { client, claim, read } = await setUp(t);
  const key = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
  await read({ objections: [{ ...MISSING, why: `It commits ${key}.` }] });
  const said = JSON.stringify([await claim(), await client.listReadings('g')]);
  t.match(said, 'It commits [secret 1].');
  t.notMatch(said, key);
});

t.test('on the last turn, an appeal takes a new objection along', async (t) => {
  const { claim, read } = await setUp(t, { max_turns: 1 });
  await read({ objections: [MISSING] });
  t.has(await claim({ appeal: 'Please look.' }), { review: { status: 'pending' }, goal: { status: 'open' } });
});

t.test("the reviewer's failing test joins the held-out tests, and outlasts its objection", async (t) => {
  const { repo, client, claim, read } = await setUp(t);
  const tests = {
    ...NEGATIVE,
    'test/fine.sh': 'true\n',
    'test/quantity.sh': 'false\n',
    'other/a.sh': 'false\n',
    '../a.sh': '',
  };
  const { objections } = await read({
    tests,
    objections: Object.keys(tests).map((test) => ({ why: 'See it.', test })),
  });
  t.match(
    objections.map(({ unfounded }) => unfounded ?? 'stands'),
    ['stands', /passes/, /no new file/, /runs no test/, /must lead from/],
  );
  t.same(await client.getHoldout('g'), NEGATIVE);
  t.same(codesOf(await claim()).slice(0, 2), ['HELD_OUT_FAILED', 'REVIEWER_OBJECTS']);
  repo.commit('fix: not yet', { 'total.sh': 'echo $(($2 * $1))\n' });
  t.same(codesOf(await claim()), ['HELD_OUT_FAILED']);
  repo.commit('fix: refuse', { 'total.sh': '[ $2 -ge 0 ] && echo $(($2 * $1))\n' });
  t.has(await claim(), { awaits_reviewer: true });
});

t.test('the same work is read again once an objection to its notes is met, or a question is answered', async (t) => {
  const { repo, client, claim, read } = await setUp(t);
  repo.commit('chore: notes', { 'TODO.md': 'Nothing.\n' });
  await read({ objections: [{ why: 'It empties TODO.md.', requirement: 'Multiply' }] });
  repo.commit('chore: notes', { 'TODO.md': 'Fees.\n' });
  t.has(await claim(), { awaits_reviewer: true });
  await read({ objections: [MISSING] });
  const { review } = await claim({ claimed_done: false, question: 'Must it?' });
  await client.ruleOnReview(review.id, { approve: true, note: 'No.' });
  t.has(await claim(), { awaits_reviewer: true });
});

t.test('no answer goes to a person, and a rejection has the reviewer asked again', async (t) => {
  const { client, claim, read } = await setUp(t);
  await read({ no_answer: 'It crashed.' });
  const first = await claim();
  t.same([first.verdict, codesOf(first)], ['NOT_YET', ['NOT_REVIEWED']]);
  await client.ruleOnReview(first.review.id, { approve: false });
  t.has(await claim(), { awaits_reviewer: true });
  await read({ no_answer: 'It crashed.' });
  const { next_decision } = await client.ruleOnReview((await claim()).review.id, { approve: true });
  t.match(await client.awaitDecision(next_decision), {
    verdict: 'WITNESSED',
    summary: /gave no answer\. ops approved/,
  });
});

t.test('a clean replay keeps the reading, with its objections, and other work does not', async (t) => {
  const { repo, client, base, terms, claim, read } = await setUp(t);
  await read({ objections: [MISSING] });
  await claim();
  repo.git('checkout', '-q', base);
  const tip = repo.commit('docs: other work', { 'README.md': 'Totals.\n' });
  const replay = repo.commit('fix: multiply', FIXED);
  const next = { ...terms, base: tip, continues: 'g' };
  await client.pinGoal('replayed', { ...next, replay });
  t.same(codesOf(await claim({ goal: 'replayed' })), ['REVIEWER_OBJECTS']);
  await client.pinGoal('anew', next);
  t.has(await claim({ goal: 'anew' }), { awaits_reviewer: true });
  t.match(await client.listReadings('anew'), [{ objections: [MISSING], by: 'ops' }], 'its reviewer hears of it');
});

t.test('with no reviewer the summary says so, and one can be added', async (t) => {
  const { client, terms, claim, read, base } = await setUp(t, { reviewer: undefined });
  await t.rejects(read({ objections: [] }), { status: 409, message: /has no reviewer/ });
  t.match(await claim(), { verdict: 'WITNESSED', summary: /Nothing compared the work with the task\.$/ });
  await client.pinGoal('later', { ...terms, base });
  await client.amendGoal('later', { reviewer: true });
  t.has(await claim({ goal: 'later' }), { awaits_reviewer: true });
  await t.rejects(client.pinGoal('x', { ...terms, examination: { changes_tests: ['a'] } }), { status: 400 });
});
