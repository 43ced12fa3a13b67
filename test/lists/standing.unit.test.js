import fc from 'fast-check';
import t from 'tap';
import { planned, renewed, withProgress, withTask } from '#src/lists/list.js';
import { withOrder } from '#src/lists/orders.js';
import { listedTasks } from '#src/lists/standing.js';
import { movesOf, stackOf, startable } from '#src/lists/train.js';
import { listPlan, RUN } from '../support/lists.js';
import { holds } from '../support/property.js';

const goal = (status, turns, more) => ({ status, turns, max_turns: 2, ...more });
const [WITNESSED, SPENT] = [goal('witnessed', 1), goal('exhausted', 2)];
const APPEALED = goal('open', 1, { review: { id: 'r' } });
const ASKED = { ...APPEALED, asks: true };
const orders = (action, more) => ({ orders: [{ action, by: 'ops', attempts: 1, ...more }] });
const ACCEPTED = orders('accept', { work: { base: 'b', head: 'h' } });
const obstacle = (kind) => ({ obstacle: { kind, detail: 'Why.' } });

/** Each task has `goals`, one an attempt, and `last` for its last attempt. */
function listed(tasks, max_turns, isRunning = false) {
  const facts = new Map();
  const records = Object.entries(tasks).map(([key, { goals = [], last, ...task }]) => {
    const attempts = goals.map((one, at) => {
      if (one) facts.set(`${key}${at}`, one);
      return { goal: `${key}${at}`, behind: [], ...(at === goals.length - 1 && last) };
    });
    return { key, id: key, after: [], attempts, ...task };
  });
  return listedTasks({ tasks: records, max_turns }, facts, isRunning);
}

t.test('how a task stands', async (t) => {
  const cases = [
    ['new', {}, 'open skipped work 50'],
    ['ticked', { ticked: true }, 'ticked skipped'],
    ['witnessed is not yet landed', { goals: [WITNESSED] }, 'queued skipped work'],
    ['landed, then ticked', { goals: [WITNESSED], last: { landed: 'c' }, ticked: true }, 'landed witnessed'],
    ['landed, and its goal pruned', { goals: [undefined], last: { landed: 'c' } }, 'landed witnessed'],
    [
      'landed elsewhere',
      { goals: [WITNESSED], last: { landed: 'c', ...obstacle('not_on_branch') } },
      'stuck skipped work',
    ],
    ['the same, with --fresh', { goals: [WITNESSED], last: { landed: 'c', retired: true } }, 'open skipped work 3', 3],
    ['appealed', { goals: [APPEALED] }, 'in_review awaiting_review ruling'],
    ['asked', { goals: [ASKED] }, 'asking awaiting_review ruling'],
    ['rejected', { goals: [goal('open', 1)] }, 'open skipped work 1'],
    ['edits in the way', { goals: [WITNESSED], last: obstacle('in_the_way') }, 'blocked awaiting_review ruling'],
    ['a conflict', { goals: [WITNESSED], last: obstacle('conflict') }, 'open skipped work 1'],
    [
      'a conflict on its last turn',
      { goals: [goal('witnessed', 2)], last: obstacle('conflict') },
      'exhausted exhausted work',
    ],
    ['no progress', { goals: [goal('cancelled', 1)], last: obstacle('no_progress') }, 'exhausted exhausted work'],
    ['spent', { goals: [SPENT] }, 'exhausted exhausted work', 2],
    ['given more turns', { goals: [SPENT] }, 'open skipped work 3', 5],
    ['given fewer once begun', { goals: [goal('open', 1, { max_turns: 5 })] }, 'open skipped work 4', 2],
    ['spent in two goals', { goals: [goal('cancelled', 2), SPENT] }, 'exhausted exhausted work', 4],
    ['manual', { kind: 'manual' }, 'manual manual ruling'],
    ['manual, and ticked', { kind: 'manual', ticked: true }, 'ticked skipped'],
    ['optional', { kind: 'manual', left_out: 'optional' }, 'left_out skipped'],
    ['dropped', { goals: [SPENT], ...orders('drop') }, 'dropped skipped'],
    [
      'accepted is not yet landed, even if ticked',
      { goals: [SPENT], ticked: true, ...ACCEPTED },
      'queued skipped work',
    ],
    [
      'accepted, and landed',
      { goals: [WITNESSED], last: { landed: 'c', accepted: {} }, ...ACCEPTED },
      'accepted accepted',
    ],
    [
      'accepted, with a conflict',
      { goals: [SPENT], last: obstacle('unmergeable'), ...ACCEPTED },
      'stuck awaiting_review ruling',
    ],
    [
      'the same, merged by hand',
      { goals: [SPENT], last: obstacle('unmergeable'), ticked: true, ...ACCEPTED },
      'ticked skipped',
    ],
    ['the same, with --fresh', { goals: [SPENT], last: { retired: true }, ...ACCEPTED }, 'open skipped work 2', 2],
    ['reopened', { goals: [WITNESSED], last: { landed: 'c' }, ...orders('reopen') }, 'open skipped work 2', 2],
    ['marked as working by a run that died', { goals: [goal('open', 0)], working: true }, 'open skipped work 2'],
  ];
  for (const [name, task, expected, maxTurns] of cases) {
    const [{ state, status, lacks, turns_left }] = listed({ a: task }, maxTurns);
    t.equal([state, status, lacks, state === 'open' && turns_left].filter(Boolean).join(' '), expected, name);
  }
});

t.test('a wait for a person is passed on, and so is missing work', async (t) => {
  const chain = (first) =>
    listed({ a: { goals: [first] }, b: { after: ['a'] }, c: { after: ['b'] } }, 2).map(({ status }) => status);
  t.same(chain(ASKED), ['awaiting_review', 'awaiting_review', 'awaiting_review']);
  t.same(chain(SPENT), ['exhausted', 'skipped', 'skipped']);
  const withOwner = {
    'is for a person': { kind: 'manual' },
    'as deferred': { left_out: 'deferred' },
    'is dropped': orders('drop'),
  };
  for (const [why, a] of Object.entries(withOwner)) {
    const all = listed({ a, b: { after: ['a'] }, c: { after: ['b'] } });
    t.match(all, [{}, { lacks: 'ruling', why }, { lacks: 'ruling' }]);
    t.same(startable(all, []), []);
  }
});

t.test("the train's moves, and what a new task starts on", async (t) => {
  const behind = (one, keys, more) => ({ goals: [one], last: { behind: keys, ...more } });
  const tried = behind(WITNESSED, ['a'], { tried_without: ['a'] });
  const [appealed, rejected] = [{ goals: [APPEALED] }, { goals: [goal('open', 1)] }];
  const landed = { goals: [WITNESSED], last: { landed: 'c' } };
  const cases = [
    ['tried without the appeal', { a: appealed, b: behind(WITNESSED, ['a']) }, 'land b a', 'a'],
    ['but only once', { a: appealed, b: tried }, '', 'a b'],
    ['and never ahead of its `after`', { a: appealed, b: { ...behind(WITNESSED, ['a']), after: ['a'] } }, '', 'a b'],
    ['the appeal has landed', { a: landed, b: tried }, 'land b', ''],
    ['the appeal is rejected', { a: rejected, b: tried, c: behind(APPEALED, ['a', 'b']) }, 'land b, restack c', ''],
    ['an earlier task can be on top', { a: behind(APPEALED, ['b']), b: appealed }, '', 'b a'],
    ['approved', { a: { goals: [goal('open', 1, { isApproved: true })] } }, 'await a', 'a'],
    ['a question is not built on', { a: { goals: [ASKED] } }, '', ''],
  ];
  for (const [name, tasks, moves, stack] of cases) {
    const all = listed(tasks, 2);
    const made = movesOf(all).map(({ kind, task, without = [] }) => [kind, task.key, ...without].join(' '));
    t.same(
      [
        made.join(', '),
        stackOf(all)
          .map(({ key }) => key)
          .join(' '),
      ],
      [moves, stack],
      name,
    );
  }
  const all = listed({ a: appealed, b: { after: ['a'] }, c: {} });
  t.same(
    [[], ['a']].map((beneath) => startable(all, beneath).map(({ key }) => key)),
    [['c'], ['b', 'c']],
  );
});

t.test('one run holds the lease, and attempts outlive edits of the list', async (t) => {
  const at = (seconds) => new Date(seconds * 1000).toISOString();
  const attempts = [{ goal: 'g' }];
  const first = withProgress(planned(undefined, 'l', listPlan([{ key: 'a' }, { key: 'b' }]), at(0)), 'a', { attempts });
  const second = (more) => listPlan([{ key: 'b' }], { runner: { run: 'other', host: 'h', pid: 2 }, ...more });
  t.throws(() => planned(first, 'l', second(), at(59)), /being run already/);
  t.throws(() => planned(renewed(first, RUN, at(90)), 'l', second(), at(100)), /being run already/);
  t.equal(planned(first, 'l', second({ replaces: RUN }), at(1)).lease.runner.run, 'other');
  const taken = planned(first, 'l', second(), at(60));
  t.throws(() => renewed(taken, RUN, at(61)), /taken over/);
  t.match(taken.tasks, [{ key: 'b' }, { key: 'a', removed: true }]);
  t.match(planned(taken, 'l', listPlan([{ key: 'a' }]), at(200)).tasks, [{ key: 'a', attempts, removed: undefined }]);
  t.throws(() => planned(undefined, 'l', listPlan([{ key: 'a' }, { key: 'a' }]), at(0)), /Two tasks/);
  t.throws(() => planned(undefined, 'l', listPlan([{ key: 'a', after: ['a'] }]), at(0)), /must stand below/);
});

t.test('whatever the order of orders and runs, the last order that was taken decides', (t) => {
  const time = new Date(0).toISOString();
  const attempt = { goal: 'g', base: 'b', head: 'h', branch: 'aside', behind: [], commits: [{ id: 'h' }] };
  const shown = (list) => listedTasks(list, new Map([['g', SPENT]]), false)[0];
  const STATES = { accept: ['queued', 'accepted'], drop: ['dropped'], reopen: ['open', 'exhausted'] };
  const steps = fc.array(fc.constantFrom('accept', 'reopen', 'drop', 'run'), { maxLength: 12 });
  function afterRun(before) {
    // Once it has landed, the file has its tick for good.
    const ticked = shown(before).attempts.some(({ landed }) => landed) || undefined;
    const list = planned(before, 'l', listPlan([{ key: 'a', ticked }], { max_turns: 2 }), time);
    const { state, attempts } = shown(list);
    if (state === 'open') return withProgress(list, 'a', { attempts: [...attempts, attempt] });
    if (state !== 'queued') return list;
    return withProgress(list, 'a', { attempts: attempts.with(-1, { ...attempt, landed: 'h', accepted: {} }) });
  }
  return holds(t, [steps], (actions) => {
    let list = planned(undefined, 'l', listPlan([{ key: 'a' }], { max_turns: 2 }), time);
    let last = 'reopen';
    return actions.every((action) => {
      try {
        const order = (task) => withOrder(task, shown(list), { action }, { by: 'ops', time });
        [list, last] = action === 'run' ? [afterRun(list), last] : [withTask(list, 'a', order), action];
      } catch (error) {
        if (!/^Task 1 /.test(error.message)) throw error;
      }
      return STATES[last].includes(shown(list).state);
    });
  });
});
