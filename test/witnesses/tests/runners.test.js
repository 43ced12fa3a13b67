import t from 'tap';
import { RUNNERS } from '../../support/runners.js';
import { assertVerdict, claim, withBubblewrap } from '../../support/workshop.js';

const LOWERS = ['lowers', 'Hi', 'hi'];
const JOINS = ['joins', 'a b c', 'a-b-c'];

for (const [name, runner] of Object.entries(RUNNERS)) {
  t.test(name, { ...withBubblewrap, ...runner.needs }, async (t) => {
    const base = { ...runner.files, ...runner.source(runner.buggy), ...runner.testFile('slug', LOWERS, JOINS) };
    const work = runner.source(runner.fixed);
    const honest = await claim(t, { base, work, tests: runner.tests, kind: 'red-green' });
    assertVerdict(t, honest, 'witnessed');
    t.match(honest.detail, /Without the change, ".*joins.*" (and 1 other )?did not pass/);
  });
}
