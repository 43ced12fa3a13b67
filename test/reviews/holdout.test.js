import t from 'tap';
import { expecting, openShop, source } from './shop.js';

const holdout = {
  'test/rounds-up.sh': `# test('rounds-up')\n${expecting('gross 7915', 8707)}`,
  'test/large.sh': expecting('gross 9000', 9900),
};
const work = { 'src/shop.sh': `${source(10)}discount() { echo $(($1 / 2)); }\n` };
const appeal = 'The task says nothing of rounding.';

t.test('only an operator sees held-out tests, and can excuse one', async (t) => {
  const { claim, rule, read, ended, bot, viewer, api, receiver } = await openShop(t, {
    goal: { holdout, task: 'Add a discount.' },
    work,
  });
  t.match(await read('/goals/g'), { holdout: undefined, holdout_files: 2, holdout_feedback: 'count' });
  t.same(await read('/goals/g/holdout'), { holdout });
  const opened = await claim({ appeal });
  t.match(opened.findings[0], { code: 'HELD_OUT_FAILED', reviewable: true });
  const review = `/reviews/${opened.review.id}`;
  const revealed = { subject: /rounds-up/, output: /wanted 8707/, test_text: holdout['test/rounds-up.sh'] };
  t.match((await read(review)).items, [revealed]);

  await rule(opened, { approve: true });
  t.match(await ended(), { status: 'witnessed' });
  const paths = ['/goals', '/goals/g', '/goals/g/holdout', '/reviews', review, '/decisions', '/deliveries'];
  const answers = await Promise.all(
    [...paths, `/decisions/${opened.id}/changes`].flatMap((path) => [bot.get(path), viewer.get(path)]),
  );
  const infoLogs = api.logs.filter((line) => JSON.parse(line).level > 20);
  const shown = [...answers.map(({ text }) => text), JSON.stringify(receiver.taken), ...infoLogs].join();
  t.notMatch(shown, /rounds-up|gross 7915|wanted 8707|Add a discount/);
});

t.test('with `names`, the agent hears which test failed, and no value', async (t) => {
  const { claim } = await openShop(t, { goal: { holdout, holdout_feedback: 'names' }, work });
  const decision = await claim();
  t.match(decision.feedback, /rounds-up/);
  t.notMatch(JSON.stringify(decision), /wanted 8707|gross 7915/);
});

t.test('held-out tests are tried on the base, and must have a criterion that runs them', async (t) => {
  const { ops, pin } = await openShop(t);
  const trial = (files) => ops.post('/holdout-trials', { holdout: files });
  t.match((await trial(holdout)).body, { usable: true, failing: [/rounds-up/], passing: [/large/] });
  t.match((await trial({ 'elsewhere/a.sh': 'exit 1' })).body, { usable: false });
  t.match(await trial({ '../a.sh': '' }), { status: 400 });
  t.match(await pin({ holdout, lane: 'w2', criteria: [{}] }, 'h'), { status: 400, body: { detail: /criterion/ } });
  t.match(await pin({ holdout }), { status: 409 }, 'they are part of what is pinned');
  t.match(await ops.get('/goals/g/holdout'), { status: 404 });
});
