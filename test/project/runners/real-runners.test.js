import t from 'tap';
import { findRecipes } from '#src/project/runners/recipes/index.js';
import { Project } from '#src/project/trees/project.js';
import { assertVerdict, claim, withBubblewrap } from '../../support/claims.js';
import { PROJECTS, RUNNERS } from '../../support/runners.js';

const LOWERS = ['lowers', 'Hi', 'hi'];
const JOINS = ['joins', 'a b c', 'a-b-c'];
const machine = { hasProgram: async () => true, hasPytest: async () => true };

async function byRecipe(files, standIn) {
  const [{ tests }] = await findRecipes(new Project(Object.keys(files), async (path) => files[path]), machine);
  return { ...tests, ...standIn, command: tests.command, junit: tests.junit, timeout_seconds: 600 };
}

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
