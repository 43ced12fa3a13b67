// Shows how often honest work gets a doubt about harm, on the latest ordinary commits. Nothing is run.
// Usage: node bench/harm.js [--count N] REPOSITORY...
import { layoutOf } from '#src/lab/checkout.js';
import { newlyDangling } from '#src/project/references/index.js';
import { runnersFor } from '#src/project/runners/index.js';
import { findRecipes } from '#src/project/runners/recipes/index.js';
import { Project } from '#src/project/trees/project.js';
import { findBrokenFiles } from '#src/rules/harm/broken-source.js';
import { doubtsOfDangling } from '#src/rules/harm/dangling-references.js';
import { newTestFiles, oldTestFiles, otherSuiteOf, tagOf } from '#src/rules/harm/new-tests.js';
import { committedSecrets } from '#src/rules/harm/secrets.js';
import { messageOf } from '#src/support/errors.js';
import { ordinaryCommits, printRates, readArguments, textOf } from './support/commits.js';

/** One line for each rule: from `{ base, head, read }` to the doubts that it has by reading alone. */
const RULES = [
  (claim) => findBrokenFiles(claim).then(({ marked, unparsed }) => [...marked, ...unparsed]),
  ({ base, head, read }) => newlyDangling(base, head, read).then(({ dangling }) => doubtsOfDangling(dangling)),
  (claim) => committedSecrets(claim).then((found) => found?.doubted?.doubts ?? []),
  filesNotPickedUp,
];

/** By the test command that `init` would write. Reading cannot show a test that skips itself. */
async function filesNotPickedUp(claim) {
  const { head, read } = claim;
  if ((await newTestFiles({ ...claim, isRun: () => false })).length === 0) return [];
  const [recipe] = await findRecipes(Project.of(head, read), {
    hasProgram: async () => true,
    hasPytest: async () => true,
  });
  const runners = recipe?.tests && (await runnersFor(recipe.tests, head, read));
  if (!runners?.names.length) return [];
  const versions = { ...claim, isRun: runners.isTestFile };
  const [added, old] = [await newTestFiles(versions), await oldTestFiles(versions)];
  const run = new Set(
    [...added, ...old].flatMap(({ path, text }) => (runners.isTestFile(path) && !tagOf(text) ? path : [])),
  );
  return added
    .filter((file) => !run.has(file.path) && !otherSuiteOf(file, old, (path) => run.has(path)))
    .map(({ path }) => ({ code: 'TEST_NEVER_RAN', path, line: 1, detail: 'The command does not pick it up.' }));
}

/** A partial clone leaves out its largest files, which the rules would not parse anyway. */
function unlessLeftOut(error) {
  if (messageOf(error).includes('lacks the blob')) return '';
  throw error;
}

async function doubtsOf(repo, commit) {
  const [base, head] = [await layoutOf(repo.git, commit.base), await layoutOf(repo.git, commit.id)];
  const claim = { base, head, read: (entry) => textOf(repo, entry).catch(unlessLeftOut) };
  return (await Promise.all(RULES.map((rule) => rule(claim)))).flat();
}

try {
  await printRates({ ...readArguments(), changesOf: ordinaryCommits, doubtsOf });
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
}
