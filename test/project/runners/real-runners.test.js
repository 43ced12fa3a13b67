import t from 'tap';
import { assertVerdict, claim, withBubblewrap } from '../../support/claims.js';
import { byRecipe, PROJECTS, RUNNERS } from '../../support/runners.js';

const LOWERS = ['lowers', 'Hi', 'hi'];
const JOINS = ['joins', 'a b c', 'a-b-c'];

function provesFix(name, runner, testsOf) {
  t.test(name, { ...withBubblewrap, ...runner.needs }, async (t) => {
    const base = { ...runner.files, ...runner.source(runner.buggy), ...runner.testFile('slug', LOWERS, JOINS) };
    const honest = await claim(t, {
      base,
      work: runner.source(runner.fixed),
      tests: await testsOf(base),
      kind: 'red-green',
    });
    assertVerdict(t, honest, 'witnessed');
    t.match(honest.detail, /Without the change, ".*joins.*" (and 1 other )?did not pass/);
  });
}

for (const [name, runner] of Object.entries(PROJECTS)) provesFix(name, runner, (base) => byRecipe(base, runner.tests));
provesFix('pytest', RUNNERS.pytest, () => RUNNERS.pytest.tests);
provesFix('jest-junit', RUNNERS.jest, () => RUNNERS.jest.tests);
