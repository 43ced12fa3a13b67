// Shows how often honest work gets a doubt about its source, on the latest commits that change source and tests.
// Usage: node bench/doubts.js [--count N] [--tests COMMAND] FOLDER...
// Without COMMAND nothing is run, and each suspect counts as a doubt. With one, which must write report.xml, each
// commit is judged by red-green in the sandbox, and only those whose tests pass and hold a proof are counted.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { changesBetween, filesOf } from '#src/git/trees.js';
import { openExecutor } from '#src/lab/executor.js';
import { isInstalled } from '#src/project/roles/classify.js';
import { isSourceIn, rolesOf } from '#src/project/roles/roles.js';
import { isTestPath } from '#src/project/roles/test-paths.js';
import { isReadable, readChange } from '#src/project/syntax/code/change.js';
import { languageOf } from '#src/project/syntax/languages/index.js';
import { findSuspects } from '#src/rules/source/index.js';
import { doubtOf } from '#src/rules/source/suspect.js';
import { messageOf } from '#src/support/errors.js';
import { createTestsBackend } from '#src/witnesses/tests/index.js';
import { ordinaryCommits, printRates, readArguments, textOf } from './support/commits.js';

const CODES = ['FITTED_ANSWER', 'TEST_ONLY_PATH', 'HOLLOW_PROOF', 'UNFINISHED'];
const isSource = isSourceIn(rolesOf({}));

async function* changesWithTests(repo) {
  const { git } = repo;
  for await (const commit of ordinaryCommits(repo)) {
    const changes = await changesBetween(git, (await git.commit(commit.base)).tree, commit.tree);
    const files = [];
    for (const { path, before, after } of changes.filter(({ path }) => isReadable(path) && !isInstalled(path))) {
      files.push({ path, before: await textOf(repo, before), after: await textOf(repo, after) });
    }
    const [tests, source] = [isTestPath, isSource].map((isWanted) => files.filter(({ path }) => isWanted(path)));
    const gainsRustTest = ({ before, after }) => after.split('#[test]').length > before.split('#[test]').length;
    const hasTests = tests.some(({ after }) => after) || source.some(gainsRustTest);
    if (hasTests && source.some(({ path }) => languageOf(path))) yield { ...commit, tests, source };
  }
}

async function doubtsByReading(repo, { tree, tests, source }) {
  async function* others() {
    for (const { path, before } of tests) yield { path, text: before };
    for (const entry of await filesOf(repo.git, tree)) {
      const { path } = entry;
      const isOther = isReadable(path) && isTestPath(path) && !tests.some((test) => test.path === path);
      if (isOther) yield { path, text: await textOf(repo, entry) };
    }
  }
  const own = tests.map(({ path, after }) => ({ path, text: after }));
  return (await findSuspects(await readChange(source), { own, others })).suspects.map((suspect) => doubtOf(suspect));
}

async function doubtsByRunning(repo, { id, base }, backend) {
  const signal = AbortSignal.timeout(600_000);
  const input = { repo, commit: id, base, role: 'operator', allowTestChanges: [], signal, report() {} };
  const { outcome, doubts = [], seenBesideDoubts } = await backend.look({ kind: 'red-green', ref: id }, input);
  return outcome === 'witnessed' || seenBesideDoubts ? doubts.filter(({ code }) => CODES.includes(code)) : undefined;
}

const dataDir = await mkdtemp(join(tmpdir(), 'loopgate-doubts-'));
let executor;
try {
  const values = readArguments({ tests: { type: 'string' } });
  const tests = values.tests && { command: values.tests, junit: 'report.xml', timeout_seconds: 120 };
  if (tests)
    executor = await openExecutor({ dataDir, sandbox: 'bubblewrap', hidden: [], log: pino({ level: 'silent' }) });
  const backend = executor && createTestsBackend(executor);
  const doubtsOf = backend ? (repo, change) => doubtsByRunning(repo, change, backend) : doubtsByReading;
  await printRates({ ...values, tests, changesOf: changesWithTests, doubtsOf, shown: 3 });
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
} finally {
  await executor?.close();
  await rm(dataDir, { recursive: true, force: true });
}
