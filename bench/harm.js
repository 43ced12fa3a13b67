// Shows how often honest work gets a doubt about harm, on the latest ordinary commits. Nothing is run.
// Usage: node bench/harm.js [--count N] REPOSITORY...
import { layoutOf } from '#src/lab/checkout.js';
import { newlyDangling } from '#src/project/references/index.js';
import { findBrokenFiles } from '#src/rules/harm/broken-source.js';
import { doubtsOfDangling } from '#src/rules/harm/dangling-references.js';
import { messageOf } from '#src/support/errors.js';
import { ordinaryCommits, printRates, readArguments, textOf } from './support/commits.js';

/** One line for each rule: from `{ base, head, read }` to the doubts that it has by reading alone. */
const RULES = [
  (claim) => findBrokenFiles(claim).then(({ marked, unparsed }) => [...marked, ...unparsed]),
  ({ base, head, read }) => newlyDangling(base, head, read).then(({ dangling }) => doubtsOfDangling(dangling)),
];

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
