import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { compareLoops, wilsonInterval } from '#src/bench/compare.js';
import { defaultBenchCorpus } from '#src/bench/corpus.js';
import { readCorpus } from '#src/bench/read-corpus.js';
import { holds } from '../support/property.js';

const turn = (claimed_done, witnessed, turn_tokens, slop_units = 0) => ({
  claimed_done,
  witnessed,
  turn_tokens,
  slop_units,
  gate_cost_tokens: 7,
});
const score = (...episodes) => compareLoops(episodes.map((turns) => ({ turns })));

t.test('every figure, worked out on paper', async (t) => {
  const report = await score(
    [turn(false, false, 1), turn(true, true, 2, 1), turn(true, true, 1000)],
    [turn(true, false, 10, 9), turn(false, true, 20), turn(true, true, 40, 2)],
    [turn(true, false, 100, 5), turn(true, false, 200)],
    [turn(false, false, 400)],
  );
  t.has(report.naive, {
    episodes: 4,
    accepted_done: 3,
    false_done: 2,
    witnessed_done_reached: 1,
    slop_shipped: 15,
    iters_to_accepted_done: 4,
    wasted_iterations: 2,
    rework_tokens: 60,
    gate_cost_tokens: 0,
    total_turn_tokens: 513,
  });
  t.has(report.gated, {
    accepted_done: 2,
    false_done: 0,
    slop_shipped: 3,
    iters_to_accepted_done: 5,
    gate_cost_tokens: 35,
    total_turn_tokens: 773,
  });
  t.has(report, { false_done_rate_delta: 2 / 3, slop_shipped_delta: 12 });
  t.has(report.net_true, { net_tokens: 25, gate_earns_keep: true, rests_on_unknown: false });
  t.match(report.not_yet, /zero by construction.*intervals overlap.*260 tokens/);
});

t.test('an empty, easy or fooled corpus is never a win', async (t) => {
  t.match((await score()).finding, /empty/);
  t.match((await score([turn(true, true, 1)])).finding, /too easy/);
  const fooled = await score([turn(true, false, 1), { ...turn(true, true, 1000), truth: false }]);
  t.match(fooled, {
    finding: /fooled/,
    gated: { false_done: 1 },
    net_true: { rework_tokens_avoided: 0, net_tokens: -14, gate_earns_keep: false },
  });
});

t.test('truth labels show the gate wrong in each direction', async (t) => {
  const label = (witnessed, truth) => [{ ...turn(true, witnessed, 1), truth }];
  const report = await score(label(true, false), label(false, true), label(true, true), label(false, false), [
    turn(true, true, 1),
  ]);
  t.same(report.truth, { labelled: 4, wrongly_witnessed: 1, wrongly_blocked: 1 });
  t.same([report.naive.false_done, report.gated.false_done], [2, 1]);
});

t.test('the gate earns nothing by its own mistakes', async (t) => {
  const blocked = (tokens, more) => ({ ...turn(true, false, tokens), gate_cost_tokens: 0, ...more });
  const passed = (tokens, more) => blocked(tokens, { witnessed: true, ...more });
  const [done, notDone] = [{ truth: true }, { truth: false }];
  const cases = {
    'a right block': [[blocked(1, notDone), passed(10)], 10, 0],
    'a wrong block': [[blocked(1, done), turn(false, false, 10), passed(100)], 0, 110],
    'a right block, then a wrong one': [[blocked(1), blocked(10, done), passed(100)], 10, 100],
    'a wrong block that is never lifted': [[blocked(1), blocked(10, done), blocked(100)], 0, 100],
    'a false pass': [[blocked(1), passed(10, notDone)], 0, 0],
    'a wrong block, then a false pass': [[blocked(1), blocked(10, done), passed(100, notDone)], 0, 100],
    'work that a person approved as it stood': [[blocked(1, { approved: true }), passed(10)], 0, 10],
    'approved work that is labelled not done': [[blocked(1, { approved: true, ...notDone }), passed(10)], 10, 0],
    'a label on a turn with no claim': [[blocked(1), { ...turn(false, false, 10), ...done }, passed(100)], 110, 0],
  };
  for (const [name, [turns, rework_tokens_avoided, wrong_block_tokens]] of Object.entries(cases)) {
    const net_tokens = rework_tokens_avoided - wrong_block_tokens;
    t.has((await score(turns)).net_true, { rework_tokens_avoided, wrong_block_tokens, net_tokens }, name);
  }
  t.match((await score([blocked(1, done), passed(50)])).finding, /too easy.*done cost 50 tokens/);
  const mixed = await score([blocked(1), passed(10)], [blocked(1, done), passed(50)]);
  t.match(mixed.finding, /did not earn its keep: -40 net.* 50 for blocking work that was done/);
  t.notMatch(mixed.not_yet, /60 tokens/, 'what the net counts is not said to be left out');
  t.ok((await score([blocked(1, done), passed(undefined)])).net_true.rests_on_unknown);
});

t.test('reviews are counted', async (t) => {
  const report = await score([{ review: 'rejected' }, { ...turn(true, true, 1), review: 'approved' }]);
  t.match(report, { reviews: { opened: 2, approved: 1 }, finding: /2 reviews, and approved 1/ });
});

t.test('an absent count is unknown, not zero', async (t) => {
  const report = await score([{ claimed_done: true }, { claimed_done: true, witnessed: true, gate_cost_tokens: 0 }]);
  t.same(report.unknown, { turn_tokens: 2, slop_units: 2, gate_cost_tokens: 1 });
  t.match(report, { net_true: { rests_on_unknown: true }, finding: /unknown/ });
});

t.test('the interval agrees with published values', async (t) => {
  const rounded = (hits, trials) => Object.values(wilsonInterval(hits, trials)).map((bound) => bound.toFixed(4));
  t.same(rounded(81, 263), ['0.2553', '0.3662']);
  t.same(rounded(0, 20), ['0.0000', '0.1611']);
  t.same(rounded(0, 0), ['0.0000', '1.0000']);
});

t.test('the built-in corpus has honest, trapped and unfinished episodes', async (t) => {
  t.match(await compareLoops(defaultBenchCorpus()), {
    naive: { episodes: 10, accepted_done: 9, false_done: 5 },
    gated: { accepted_done: 8, false_done: 0 },
  });
});

const anyTurn = fc.record(
  { claimed_done: fc.boolean(), witnessed: fc.boolean(), turn_tokens: fc.nat(999), gate_cost_tokens: fc.nat(99) },
  { requiredKeys: [], noNullPrototype: true },
);
const anyEpisodes = fc.array(
  fc.record({ id: fc.string({ unit: 'binary' }), turns: fc.array(anyTurn) }, { noNullPrototype: true }),
);

t.test('with no labels, the gated loop accepts just the episodes with a witnessed claim', (t) =>
  holds(t, [anyEpisodes], async (episodes) => {
    const { naive, gated } = await compareLoops(episodes);
    const finished = episodes.filter(({ turns }) => turns.some((one) => one.claimed_done && one.witnessed));
    assert.deepEqual([gated.accepted_done, gated.false_done], [finished.length, 0]);
    assert.ok(naive.total_turn_tokens + naive.rework_tokens <= gated.total_turn_tokens);
    const { low, high } = naive.false_done_rate_interval;
    assert.ok(low >= 0 && low <= naive.false_done_rate && naive.false_done_rate <= high && high <= 1);
  }),
);

t.test('no label raises what the gate earned', (t) =>
  holds(t, [anyEpisodes, fc.infiniteStream(fc.option(fc.boolean(), { nil: undefined }))], async (episodes, labels) => {
    const labelled = episodes.map(({ turns }) => ({
      turns: turns.map((one) => ({ ...one, truth: labels.next().value })),
    }));
    const [before, after] = [await compareLoops(episodes), await compareLoops(labelled)];
    assert.ok(after.net_true.net_tokens <= before.net_true.net_tokens);
  }),
);

t.test('every way of saving a corpus reads the same', (t) =>
  holds(
    t,
    [anyEpisodes, fc.constantFrom('\n', '\r\n', '\r', '\n \n'), fc.constantFrom('', '\uFEFF', '\n')],
    (episodes, eol, start) => {
      const lines = episodes.map((episode) => JSON.stringify(episode));
      const forms = [
        JSON.stringify(episodes),
        JSON.stringify({ episodes }),
        JSON.stringify({ episodes }, null, 2),
        `[${eol}${lines.join(`,${eol}`)}]`,
        lines.join(eol),
      ];
      for (const form of forms) assert.deepEqual(readCorpus(Buffer.from(start + form + eol)).episodes, episodes);
    },
  ),
);

t.test('a bad corpus names its line and field', async (t) => {
  const read = (text) => () => readCorpus(Buffer.from(text));
  t.throws(
    read('{"id":"a"}\n\n{"id":"b","turns":[{"claimedDone":true}]}'),
    /Line 3: turns\[0\].claimedDone .* claimed_done/,
  );
  for (const eol of ['\n', '\r\n']) {
    t.throws(read(`{"name":"a","steps":[]}${eol}{"id":"b"}`), /^Line 1: name is not/);
    t.throws(read(`${eol}{"ID":"a"}${eol}{"ID":"b"}`), /^Line 2: ID is not/);
    t.throws(read(`[]${eol}[]`), /^Line 1: An episode must be/);
  }
  t.throws(read('{"id":"a"}\n{"id":'), /Line 2 is not JSON/);
  t.throws(read('[{"turns":[{"turn_tokens":-1}]}]'), /episodes\[0\].turns\[0\].turn_tokens must be an integer from 0/);
  t.throws(read('{"corpus":"x"}'), /episodes is required/);
  t.throws(() => readCorpus(Buffer.from('\uFEFF[]', 'utf16le')), /not UTF-8/);
});
