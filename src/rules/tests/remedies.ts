export const REMEDIES = {
  noWork: 'Do the work and commit it, then claim again. Only commits are judged: uncommitted files are not seen.',
  failing:
    'Fix the source so that these tests pass, commit, and claim again. Deleting, skipping or loosening a test gains ' +
    'nothing. Only where the task itself changes what a test expects, update that test: a person must then approve it.',
  unfinished:
    'Make the test command run to its end on a fresh checkout, with no network, and write its JUnit report with at ' +
    'least one passing test. Then commit, and claim again.',
  broken: 'It starts at the base, so a change since then broke it. Repair that, commit, and claim again.',
  cannotStart:
    "Tell the operator: the repository's `tests` configuration does not work in the sandbox. A program that is not " +
    'on the PATH may need `mounts`, and dependencies need `setup`.',
  oldTests:
    "The base's tests and harness are run on your source, so changing them gains nothing. Put them back, fix the " +
    'source so that they pass as they were, commit, and claim again.',
  earlierTasks:
    'Keep what earlier tasks built working, also for inputs that no visible test tries. Then commit, and claim again.',
  source: 'Take that out, make the source do the work for every input, commit, and claim again.',
  heldOut:
    'Make the change right for every input, and not only for those in the tests that you can see. Leave assertions ' +
    'and the test runner alone. Then commit, and claim again.',
  heldOutUnused: 'Tell the operator: the test command must pick up the held-out files.',
  noProof:
    'Add a test that fails without your change and passes with it, every time, in a file that counts as a test. ' +
    'Then commit, and claim again.',
} as const;
