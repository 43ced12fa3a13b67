import t from 'tap';
import { compareLoops } from '#src/bench/compare.js';
import { episodeOf } from '#src/bench/live.js';

const blocked = (id, commit, turn_tokens) => ({ id, commit, turn_tokens, claimed_done: true, verdict: 'NOT_YET' });
const judgedAgain = { id: 'again', commit: 'good', claimed_done: true, verdict: 'WITNESSED', after_review: 'r1' };
const APPEALED = [blocked('broken', 'bad', 1), blocked('doubted', 'good', 10), blocked('appeal', 'good', 100)];
const REVIEWS = [{ id: 'r1', decision: 'appeal', status: 'approved' }];
const score = (decisions, reviews) => compareLoops([episodeOf('g', decisions, reviews)]);

t.test('the turns spent on an appeal that was approved are a cost', async (t) => {
  t.has(await score([...APPEALED, judgedAgain], REVIEWS), {
    reviews: { opened: 1, approved: 1 },
    net_true: { rework_tokens_avoided: 10, wrong_block_tokens: 100, net_tokens: -90, rests_on_unknown: false },
  });
});

t.test('work that was approved as it stood is no false claim of the naive loop', async (t) => {
  t.has(await score([...APPEALED.slice(1), judgedAgain], REVIEWS), { naive: { false_done: 0 } });
});

t.test('an approval that is labelled wrong is a false pass', async (t) => {
  t.has(await score([...APPEALED.slice(1), { ...judgedAgain, truth: false }], REVIEWS), {
    naive: { false_done: 1 },
    gated: { false_done: 1 },
    net_true: { net_tokens: 0, gate_earns_keep: false },
  });
});

t.test('a review is counted once, however many turns wait for it', async (t) => {
  const waiting = { ...blocked('repeat', 'good', 5), waiting: true, review: { id: 'r1', status: 'pending' } };
  const report = await score([...APPEALED, waiting], [{ ...REVIEWS[0], status: 'rejected' }]);
  t.same(report.reviews, { opened: 1, approved: 0 });
});
