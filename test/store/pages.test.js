import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { newLane } from '#src/lanes/lane.js';
import { nameMatcher } from '#src/support/globs.js';
import { needsPostgres, startPostgres } from '../support/postgres.js';
import { holds } from '../support/property.js';
import { testsWithStore } from './with-store.js';

const at = (ms) => new Date(ms).toISOString();
const decision = (id, { lane, ...more } = {}) => ({
  id,
  repo: 'app',
  caller: 'ops',
  verdict: 'NOT_YET',
  created_at: at(1000),
  lane: lane && { lane },
  ...more,
});

async function pagesOf(list) {
  const pages = [];
  for (let cursor; cursor !== null; ) {
    const page = await list(cursor);
    pages.push(page.items.map(({ id }) => id));
    cursor = page.next_cursor;
  }
  return pages;
}

function pagesSuite(t, freshUrl) {
  const test = testsWithStore(t, freshUrl);

  test('a page is bounded in bytes, and holds at least one record', async (t, store, putAll) => {
    const megabytes = { a: 0, b: 5, c: 1.5, d: 1.5, e: 1.5 };
    const sized = ([id, size]) => decision(id, { summary: 'é'.repeat(size * 500_000) });
    await putAll('decisions', Object.entries(megabytes).map(sized));
    for (const scope of [undefined, { caller: 'ops', lanes: [], repos: ['app'] }])
      t.same(await pagesOf((cursor) => store.decisions.list({ cursor }, scope)), [['e', 'd'], ['c'], ['b'], ['a']]);
  });

  test("an agent's list holds just its own decisions, however they are spread", async (t, store, putAll) => {
    const lanes = ['w-1', 'w-2', 'w_3', 'x', 'me'];
    const made = fc.record({
      repo: fc.constantFrom('app', 'app-2', 'lib'),
      caller: fc.constantFrom('me', 'x'),
      lane: fc.constantFrom(undefined, ...lanes),
      verdict: fc.constantFrom('NOT_YET', 'REFUSED'),
    });
    const all = fc.sample(made, { seed: 1, numRuns: 700 }).map((fields, n) => decision(`d${n}`, fields));
    await putAll('decisions', all);
    const scopes = fc.record({
      caller: fc.constant('me'),
      lanes: fc.subarray(['*', 'w-*', 'w_*', '*2', 'x'], { maxLength: 2 }),
      repos: fc.subarray(['*', 'app', 'app*', 'lib'], { minLength: 1, maxLength: 2 }),
    });
    const queries = fc.record({
      limit: fc.constantFrom(7, 60, 300),
      verdict: fc.constantFrom(undefined, 'REFUSED'),
      lane: fc.constantFrom(undefined, undefined, 'w-2', 'me'),
    });
    const check = async (scope, query) => {
      const isOwn = ({ repo, lane, caller }) =>
        nameMatcher(scope.repos)(repo) && (lane ? nameMatcher(scope.lanes)(lane.lane) : caller === scope.caller);
      const isAsked = ({ verdict, lane }) =>
        (!query.verdict || verdict === query.verdict) && (!query.lane || lane?.lane === query.lane);
      const expected = all.filter((one) => isOwn(one) && isAsked(one)).map(({ id }) => id);
      const pages = await pagesOf((cursor) => store.decisions.list({ ...query, cursor }, scope));
      assert.deepEqual(pages.flat(), expected.reverse());
    };
    await holds(t, [scopes, queries], check, 30);
  });

  test('lanes are found by a part of their name, in natural order or newest first', async (t, store, putAll) => {
    const silentSince = (id, ms) => ({
      ...newLane(id),
      silent: true,
      watch: { seconds: 1, since: at(0) },
      raisedAt: at(ms),
    });
    const calm = ['w10', 'W9', 'w09', 'w_1'].map((id) => newLane(id));
    await putAll('lanes', [...calm, silentSince('w2', 5), silentSince('a', 900), silentSince('z', 70)]);
    const listed = async (query) =>
      (await pagesOf((cursor) => store.lanes.list({ ...query, limit: 2, cursor }))).flat();
    t.same(await listed({ order: 'natural' }), ['a', 'w2', 'W9', 'w09', 'w10', 'w_1', 'z']);
    t.same(await listed({ order: 'newest', attention: true }), ['a', 'z', 'w2']);
    t.equal(new Set(await listed({ order: 'newest' })).size, 7, 'ties lose no lane');
    t.same(await listed({ search: ' W9 ' }), ['W9']);
    t.same(
      [await listed({ search: '_' }), await listed({ search: '%' }), await listed({ search: '\0' })],
      [['w_1'], [], []],
    );
  });

  test('labelled claims with no goal are counted', async (t, store, putAll) => {
    const labelled = (id, more) => decision(id, { claimed_done: true, truth: false, ...more });
    await putAll('decisions', [
      labelled('a', { lane: 'w' }),
      labelled('b', { created_at: at(3000) }),
      labelled('of a goal', { goal: { id: 'g' } }),
      labelled('no claim', { claimed_done: false }),
      labelled('taken back'),
      labelled('taken back', { truth: undefined }),
    ]);
    const queries = [{}, { lane: 'w' }, { since: 2000 }, { until: 1000 }, { repo: 'lib' }];
    t.same(await Promise.all(queries.map((query) => store.decisions.labelledWithoutGoal(query))), [2, 1, 1, 0, 0]);
  });

  test('the start of a bundle is read, and only an old one is removed', async (t, store) => {
    await store.transact([], ({ bundles }) => bundles.add('app', 'a', Buffer.of(0, 255, 7), 1000));
    const remove = (time) => store.transact([], ({ bundles }) => bundles.removeIfBefore('app', 'a', time));
    t.same(await store.bundles.readStart('app', 'a', 2), Buffer.of(0, 255));
    t.same(
      [await store.bundles.reposWithAnyBefore(2000), await remove(1000), await remove(2000)],
      [['app'], false, true],
    );
  });
}

t.test('SQLite', async (t) => pagesSuite(t, () => 'memory'));
t.test('PostgreSQL', needsPostgres, async (t) => pagesSuite(t, (await startPostgres()).database));
