import t from 'tap';
import { TestRepo } from '../support/repo.js';
import { startService } from '../support/service.js';

const source = (double, half, note = 0) =>
  `exports.double = ${double};\nexports.half = ${half};\nexports.note = ${note};\n`;
const suite = (...names) =>
  `const test = require('node:test');\nconst assert = require('node:assert');\nconst sums = require('../sums.js');\n${names
    .map((name) => `test('${name}', () => assert.ok(sums.${name}));`)
    .join('\n')}\n`;

// The story in docs/lanes.md.
t.test('clearing a failing test is progress; deleting it, notes and further tries are not', async (t) => {
  const repo = new TestRepo({ 'sums.js': source(false, false), 'test/sums.test.js': suite('double', 'half') });
  const tests = {
    command: 'node --test --test-reporter=junit --test-reporter-destination=report.xml',
    junit: 'report.xml',
  };
  const api = await startService(t, { sandbox: 'none', repos: { app: { path: repo.dir, tests } } });
  await api.put('/goals/g', { criteria: [{ kind: 'tests-pass' }], lane: 'worker-1' });
  const night = [
    [{ 'sums.js': source(true, false) }, { claimed_done: true }, 'progress 0'],
    [{ 'test/sums.test.js': suite('double') }, { claimed_done: true }, 'no_progress 1'],
    [{}, { claimed_done: false, guard: { paused: true } }, 'held 1'],
    [{ 'progress.txt': 'almost there' }, { claimed_done: false }, 'no_progress 2'],
    [{ 'sums.js': source(true, false, 1) }, { claimed_done: true }, 'no_progress 3'],
    [{ 'sums.js': source(true, false, 2) }, { claimed_done: true }, 'no_progress 4'],
    [{ 'sums.js': source(true, true) }, { claimed_done: true }, 'progress 0'],
  ];
  let decision;
  for (const [files, turn, expected] of night) {
    repo.commit('Work', files);
    decision = (await api.post('/adjudicate', { ...turn, goal: 'g' })).body;
    t.equal(`${decision.lane.last_outcome} ${decision.lane.no_progress_streak}`, expected);
  }
  t.match(decision, {
    verdict: 'WITNESSED',
    goal: { turns: 6 },
    lane: { escalation: { last_cycle: 5, notes: [{ kind: 'resumed' }] } },
  });
});
