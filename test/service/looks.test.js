import t from 'tap';
import { ASYNC, decisionAt } from '../support/held-run.js';
import { TestRepo } from '../support/repo.js';
import { startService } from '../support/service.js';

const tests = {
  command: 'node --test --test-reporter=junit --test-reporter-destination=report.xml',
  junit: 'report.xml',
};
const testOf = (name) =>
  `require('node:test')('${name}', () => require('node:assert').ok(require('../sums.js').${name}));\n`;

async function night(t, files, config = {}) {
  const repo = new TestRepo(files);
  const api = await startService(t, { sandbox: 'none', repos: { app: { path: repo.dir, tests } }, ...config });
  const turn = async (changes, body, headers) => {
    repo.commit('Work', changes);
    return api.post('/adjudicate', { claimed_done: false, lane: 'w', ...body }, headers);
  };
  return { api, turn };
}

t.test('comments make no tree new, by whatever way it is reached', async (t) => {
  const { api, turn } = await night(t, { 'a.js': 'one();\n', 'lib/b.py': 'x = 1\n' });
  const outcomeOf = async (...asked) => (await turn(...asked)).body.lane.last_outcome;
  for (const [files, expected] of [
    [{}, 'progress'],
    [{ 'a.js': '// Try 1.\none();\n' }, 'no_progress'],
    [{ 'a.js': 'two();\n', 'lib/b.py': 'x = 2\n' }, 'progress'],
    [{ 'a.js': 'one(); // Back.\n' }, 'progress'],
    [{ 'lib/b.py': '# Back too.\nx = 1\n', 'c.js': '// Soon.\n' }, 'no_progress'],
  ]) {
    t.equal(await outcomeOf(files), expected, JSON.stringify(files));
  }
  await api.put('/goals/g', { criteria: [{}], lane: 'fresh' });
  t.equal(await outcomeOf({ 'a.js': 'one();\n' }, { goal: 'g', lane: 'fresh' }), 'no_progress', "nor a goal's base");
});

t.test('a loop that never claims must show progress in its tests', async (t) => {
  const files = {
    'sums.js': 'exports.old = 1;\n',
    'test/old.test.js': testOf('old'),
    'test/half.test.js': testOf('half'),
  };
  const { api, turn } = await night(t, files, { lanes: { look_every_turns: 2, threshold: 2 } });
  await api.put('/goals/g', { criteria: [{ kind: 'tests-pass' }], lane: 'w' });
  const redo = (n) => ({ 'sums.js': `exports.old = 1;\nexports.double = ${n};\n` });
  const steps = [];
  let decision;
  for (const changes of [
    redo(1),
    { 'test/double.test.js': testOf('double') },
    redo(2),
    redo(3),
    redo(4),
    { 'sums.js': 'exports.old = 1;\nexports.double = 4;\nexports.half = 1;\n' },
  ]) {
    const { status, body, headers } = await turn(changes, { goal: 'g' }, ASYNC);
    decision = status === 202 ? await decisionAt(api, headers.location) : body;
    steps.push(`${status} ${decision.lane.last_outcome}`);
  }
  t.same(steps, ['200 progress', '202 progress', '200 progress', '202 no_progress', '202 no_progress', '202 progress']);
  t.match(
    decision,
    {
      verdict: 'NOT_YET',
      claimed_done: false,
      criteria: undefined,
      goal: { status: 'open', turns: 6 },
      lane: { escalation: { last_cycle: 5, notes: [{ kind: 'resumed' }] } },
    },
    'every test passes now, and with no claim nothing is witnessed',
  );
});

t.test('a look that cannot be made is not held against the lane', async (t) => {
  const repo = new TestRepo({ 'a.js': 'one();\n' });
  const api = await startService(t, { repos: { app: { path: repo.dir } }, lanes: { look_every_turns: 1 } });
  await api.put('/goals/g', { criteria: [{ kind: 'tests-pass' }], lane: 'w' });
  repo.commit('Work', { 'a.js': 'two();\n' });
  const { body } = await api.post('/adjudicate', { claimed_done: false, goal: 'g' });
  t.has(body, { verdict: 'NOT_YET', lane: { last_outcome: 'progress' } });
});
