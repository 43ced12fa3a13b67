import { setTimeout as sleep } from 'node:timers/promises';
import { configureLane, newLane } from '#src/lanes/lane.js';
import { testsWithStore } from './with-store.js';

const at = (ms) => new Date(ms).toISOString();
const decision = (id, { lane, goal, ...rest } = {}) => ({
  id,
  verdict: 'NOT_YET',
  repo: 'app',
  caller: 'me',
  created_at: at(1000),
  ...(lane && { lane: { lane } }),
  ...(goal && { goal: { id: goal } }),
  ...rest,
});
const goal = (id, fields, record) => ({
  goal: { id, repo: 'app', status: 'open', created_at: at(1000), ...fields },
  ...record,
});
const delivery = (id, receiver, lane, status = 'waiting') => ({
  id,
  receiver,
  status,
  notification: { timestamp: at(1000), data: { lane } },
});
const idsOf = ({ items }) => items.map((item) => item.id ?? item.goal.id).join(' ');

/** What every store promises. `freshUrl` gives the URL of an empty one. */
export function storeSuite(t, freshUrl) {
  const test = testsWithStore(t, freshUrl);

  test('a transaction is all or nothing, and its neighbours are unharmed', async (t, store) => {
    const write = (id, fails) =>
      store.transact([], async ({ lanes }) => {
        await lanes.put(newLane(id));
        if (fails) throw new Error('no');
        return id;
      });
    const results = await Promise.allSettled([write('a'), write('b', true), write('c')]);
    t.match(results, [{ value: 'a' }, { reason: { message: 'no' } }, { value: 'c' }]);
    t.equal(idsOf(await store.lanes.list({})), 'a c');
    await t.resolves(store.ping());
  });

  test('a read never sees a write that is then rolled back', async (t, store) => {
    let reading;
    const failing = store.transact([], async ({ lanes }) => {
      await lanes.put(newLane('a'));
      reading = store.lanes.get('a');
      await sleep(20);
      throw new Error('no');
    });
    await t.rejects(failing);
    t.equal(await reading, undefined);
  });

  test('transactions that share a lock all count', async (t, store) => {
    const bump = (locks) =>
      store.transact(locks, async ({ lanes }) => {
        const lane = (await lanes.get('a')) ?? newLane('a');
        await lanes.put({ ...lane, cycle: lane.cycle + 1 });
      });
    await Promise.all(Array.from({ length: 60 }, (_, n) => bump(n % 2 ? ['x', 'y'] : ['y', 'x'])));
    t.equal((await store.lanes.get('a')).cycle, 60);
  });

  test('any text comes back as it went in', async (t, store, putAll) => {
    const odd = decision('d', { summary: "nul \0 lone \ud800 quote ' mark ? $1 日本語" });
    await putAll('decisions', [odd]);
    t.strictSame(await store.decisions.get('d'), odd);
  });

  test('decisions are listed newest first, filtered, with a stable cursor', async (t, store, putAll) => {
    const good = { verdict: 'WITNESSED' };
    await putAll('decisions', [
      decision('1', { lane: 'a' }),
      decision('2', { goal: 'g', lane: 'a', ...good }),
      decision('3', good),
      decision('4', { goal: 'g' }),
    ]);
    const first = await store.decisions.list({ limit: 2 });
    await putAll('decisions', [decision('5'), decision('1', { lane: 'a', truth: true })]);
    const second = await store.decisions.list({ limit: 2, cursor: first.next_cursor });
    t.same([idsOf(first), idsOf(second), second.next_cursor, second.items[1].truth], ['4 3', '2 1', null, true]);
    for (const [query, expected] of [
      [{ lane: 'a' }, '2 1'],
      [{ goal: 'g' }, '4 2'],
      [good, '3 2'],
      [{ goal: 'g', lane: 'a', ...good }, '2'],
    ]) {
      t.equal(idsOf(await store.decisions.list(query)), expected);
    }
    t.equal(idsOf({ items: await store.decisions.ofGoal('g') }), '2 4');
    await t.rejects(store.decisions.list({ cursor: 'x' }), /cursor/);
  });

  test("a scope shows only an agent's own", async (t, store, putAll) => {
    const scope = { caller: 'me', lanes: ['w_*'], repos: ['app'] };
    const names = ['w_1', 'W_1', 'wx1'];
    await putAll(
      'lanes',
      names.map((name) => newLane(name)),
    );
    await putAll('goals', [...names.map((lane) => goal(lane, { lane })), goal('free'), goal('far', { repo: 'other' })]);
    const others = [decision('mine'), decision('theirs', { caller: 'you' }), decision('far', { repo: 'other' })];
    await putAll('decisions', [...names.map((lane) => decision(lane, { lane })), ...others]);
    t.equal(idsOf(await store.lanes.list({}, scope)), 'w_1');
    t.equal(idsOf(await store.lanes.list({}, { ...scope, lanes: [] })), '');
    t.equal(idsOf(await store.goals.list({}, scope)), 'free w_1');
    t.equal(idsOf(await store.decisions.list({}, scope)), 'mine w_1');
    t.equal(idsOf(await store.lanes.list({ cursor: 'W_1', limit: 1 })), 'w_1');
  });

  test('a lane keeps its latest 200 cycles, and its alarms can be found', async (t, store, putAll) => {
    await store.transact([], async ({ lanes }) => {
      for (let cycle = 1; cycle <= 205; cycle++) await lanes.addCycle('a', { cycle });
    });
    const { items } = await store.lanes.cycles('a', { limit: 1000 });
    t.same([items.length, items[0].cycle, items.at(-1).cycle], [200, 205, 6]);
    const watched = (id) => configureLane(newLane(id), { silent_after_seconds: 2 }, at(1000));
    await putAll('lanes', [
      watched('due'),
      { ...watched('mute'), silent: true },
      { ...newLane('stuck'), escalation: {} },
      newLane('fine'),
    ]);
    t.same(
      await Promise.all(
        [
          [2999, 9000],
          [3000, 1999],
          [3000, 2000],
        ].map((args) => store.lanes.overdue(...args)),
      ),
      [[], [], ['due']],
    );
    t.equal(idsOf(await store.lanes.list({ attention: true })), 'mute stuck');
    t.same(await store.lanes.alarms(), { stalled: 1, silent: 1 });
    await putAll('lanes', [newLane('stuck')]);
    t.same(await store.lanes.alarms(), { stalled: 0, silent: 1 });
  });

  test('a lane reads back as it was put, and its alarms follow it where the earlier lane is given', async (t, store) => {
    const calm = { ...newLane('a'), recent: ['progress', 'no_progress', 'idle', 'held'] };
    const stalled = { ...calm, escalation: { id: 'e' } };
    for (const [lane, before, count] of [
      [stalled, calm, 1],
      [{ ...stalled, cycle: 9 }, stalled, 1],
      [calm, stalled, 0],
    ]) {
      await store.transact([], ({ lanes }) => lanes.put(lane, before));
      t.same([await store.lanes.get('a'), (await store.lanes.alarms()).stalled], [lane, count]);
    }
  });

  test('goals are found by lane, time and trouble', async (t, store, putAll) => {
    const retrying = { retryingSince: at(50) };
    await putAll('goals', [
      goal('old', { lane: 'a', status: 'cancelled' }),
      goal('new', { lane: 'a', created_at: at(2000) }, retrying),
      goal('told', {}, { ...retrying, refusalRaised: true }),
    ]);
    t.same([await store.goals.openOn('a'), await store.goals.openOn('b')], ['new', undefined]);
    t.equal(idsOf(await store.goals.list({ lane: 'a', until: 2000 })), 'old');
    t.equal(idsOf(await store.goals.list({ since: 2000, status: 'open' })), 'new');
    t.same([await store.goals.retryingBefore(49), await store.goals.retryingBefore(50)], [[], ['new']]);
  });

  test('pruning spares open goals, escalated lanes and what is recent', async (t, store, putAll) => {
    const ended = { status: 'witnessed', ended_at: at(1500) };
    await putAll('lanes', [{ ...newLane('stuck'), escalation: {} }]);
    await putAll('goals', [
      goal('open'),
      goal('ended', ended),
      goal('late', { ...ended, ended_at: at(3000) }),
      goal('kept', { ...ended, lane: 'stuck' }),
    ]);
    const ofGoals = ['open', 'ended', 'late', 'kept'].map((id) => decision(id, { goal: id }));
    await putAll('decisions', [
      ...ofGoals,
      decision('old'),
      decision('recent', { created_at: at(3000) }),
      decision('stuck', { lane: 'stuck' }),
    ]);
    await putAll(
      'outbox',
      ['waiting', 'delivered', 'failed'].map((status) => delivery(status, 'r', 'a', status)),
    );
    await store.transact([], async (tables) => {
      for (const id of ['open', 'ended']) {
        await tables.goals.putHoldout(id, { replaced: id });
        await tables.goals.putHoldout(id, { a: id });
        await tables.reviews.add({ review: { id, goal: id, repo: 'app', status: 'rejected' } }, {});
      }
      for (const time of [1000, 3000]) await tables.receipts.put(`k${time}`, {}, time);
      for (const table of ['decisions', 'goals', 'outbox', 'receipts'])
        t.equal(await tables[table].prune(2000), 1, table);
    });
    t.equal(idsOf(await store.decisions.list({})), 'stuck recent kept late open');
    t.equal(idsOf(await store.goals.list({})), 'kept late open');
    t.equal(idsOf(await store.outbox.list({})), 'failed waiting');
    t.same(await store.receipts.get('k3000'), {});
    t.same([await store.goals.holdoutOf('open'), await store.goals.holdoutOf('ended')], [{ a: 'open' }, undefined]);
    t.same(
      (await store.reviews.list({})).items.map(({ review }) => review.id),
      ['open'],
    );
  });

  test('a list is pruned once it is old and has no goal left', async (t, store, putAll) => {
    const list = (id, ms) => ({ id, repo: 'app', checkout: 'laptop', updated_at: at(ms) });
    await putAll('lists', [list('old', 1000), list('used', 1000), list('recent', 3000)]);
    await putAll('goals', [goal('g', { list: 'used' })]);
    t.equal(await store.transact([], ({ lists }) => lists.prune(2000)), 1);
    t.equal(idsOf(await store.lists.list({})), 'recent used');
  });

  test('the outbox gives the oldest waiting delivery of each receiver and lane', async (t, store, putAll) => {
    await putAll('outbox', [
      delivery('1', 'r', 'a'),
      delivery('2', 'r', 'a'),
      delivery('3', 's', 'a'),
      delivery('4', 'r', 'b'),
    ]);
    t.equal(idsOf({ items: await store.outbox.heads() }), '1 3 4');
    await putAll('outbox', [delivery('1', 'r', 'a', 'failed')]);
    t.same([(await store.outbox.head('r', 'a')).id, await store.outbox.countFailed()], ['2', 1]);
  });

  test('a pending turn is removed once, and then stays gone', async (t, store) => {
    const turn = { view: { id: 'p' }, lane: 'a' };
    await store.transact([], ({ pending }) => pending.add(turn));
    t.match(await store.pending.all(), [{ id: 'p', lane: 'a' }]);
    const removals = await Promise.all([1, 2].map(() => store.transact([], ({ pending }) => pending.remove('p'))));
    await store.transact([], ({ pending }) => pending.update(turn));
    t.same([removals.sort(), await store.pending.get('p')], [[false, true], undefined]);
  });

  test('bundles keep their bytes and their order', async (t, store) => {
    const bytes = Buffer.of(0, 255, 92, 39);
    for (const id of ['z', 'a', 'z']) await store.transact([], ({ bundles }) => bundles.add('app', id, bytes, 0));
    t.same(
      [await store.bundles.list('app'), await store.bundles.read('app', 'a'), await store.bundles.read('other', 'a')],
      [['z', 'a'], bytes, undefined],
    );
  });

  test('a lease has one owner until it runs out', async (t, store) => {
    const hold = (owner, now) => store.transact([], ({ leases }) => leases.hold('job', owner, now, now + 10));
    t.same(
      [await hold('a', 0), await hold('b', 9), await hold('a', 9), await hold('b', 18), await hold('b', 19)],
      [true, false, true, false, true],
    );
    await store.transact([], ({ leases }) => leases.release('job', 'a'));
    t.same([await store.leases.heldAt(28), await store.leases.heldAt(29)], [['job'], []]);
  });
}
