// Shows how often honest work gets a doubt about its source, on the latest commits that change source and tests.
// Usage: node bench/doubts.js [--count N] [--tests COMMAND] FOLDER...
// Without COMMAND nothing is run, and each suspect counts as a doubt. With one, which must write report.xml, each
// commit is judged by red-green in the sandbox, and only those whose tests pass and hold a proof are counted.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { pino } from 'pino';
import { runGit } from '#src/git/command.js';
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
import { oneLine, shortId } from '#src/support/text.js';
import { createTestsBackend } from '#src/witnesses/tests/index.js';
import { openLocalRepo } from '../test/support/witness-input.js';

const CODES = ['FITTED_ANSWER', 'TEST_ONLY_PATH', 'HOLLOW_PROOF', 'UNFINISHED'];
const MAX_FILE_BYTES = 2 ** 20;
const isSource = isSourceIn(rolesOf({}));

async function textOf({ git }, entry) {
  return entry && entry.kind !== 'submodule' ? ((await git.blob(entry.id, MAX_FILE_BYTES))?.toString() ?? '') : '';
}

async function* changesWithTests(repo) {
  const { git } = repo;
  const { stdout } = await runGit(git.location, ['rev-list', '--min-parents=1', '--no-merges', '-n5000', 'HEAD']);
  for (const id of stdout.split('\n').filter(Boolean)) {
    const { tree, parents, subject } = await git.commit(id);
    const changes = await changesBetween(git, (await git.commit(parents[0])).tree, tree);
    const files = [];
    for (const { path, before, after } of changes.filter(({ path }) => isReadable(path) && !isInstalled(path))) {
      files.push({ path, before: await textOf(repo, before), after: await textOf(repo, after) });
    }
    const [tests, source] = [isTestPath, isSource].map((isWanted) => files.filter(({ path }) => isWanted(path)));
    const gainsRustTest = ({ before, after }) => after.split('#[test]').length > before.split('#[test]').length;
    const hasTests = tests.some(({ after }) => after) || source.some(gainsRustTest);
    if (hasTests && source.some(({ path }) => languageOf(path)))
      yield { id, base: parents[0], tree, subject, tests, source };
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

async function measure(repo, count, backend) {
  const tally = { changes: 0, doubted: 0 };
  let tried = 0;
  for await (const change of changesWithTests(repo)) {
    const doubts = await (backend ? doubtsByRunning : doubtsByReading)(repo, change, backend);
    if (doubts) tally.changes++;
    if (doubts?.length) {
      tally.doubted++;
      console.log(`${shortId(change.id)} ${oneLine(change.subject, 100)}`);
      for (const { code, path, line, detail } of doubts.slice(0, 3)) console.log(`  ${code} ${path}:${line} ${detail}`);
    }
    if (++tried === count) break;
  }
  return tally;
}

function rateOf({ changes, doubted }) {
  return `${doubted} of ${changes} changes doubted (${((100 * doubted) / Math.max(changes, 1)).toFixed(1)}%)`;
}

const dataDir = await mkdtemp(join(tmpdir(), 'loopgate-doubts-'));
let executor;
try {
  const options = { count: { type: 'string', default: '100' }, tests: { type: 'string' } };
  const { values, positionals: folders } = parseArgs({ options, allowPositionals: true });
  if (!/^[1-9]\d{0,3}$/.test(values.count)) throw new Error(`--count must be from 1 to 9999, not ${values.count}.`);
  if (folders.length === 0) throw new Error('Name at least one repository.');
  const tests = values.tests && { command: values.tests, junit: 'report.xml', timeout_seconds: 120 };
  if (tests)
    executor = await openExecutor({ dataDir, sandbox: 'bubblewrap', hidden: [], log: pino({ level: 'silent' }) });
  const total = { changes: 0, doubted: 0 };
  for (const path of folders) {
    const repo = await openLocalRepo('history', { path, tests });
    const tally = await measure(repo, Number(values.count), executor && createTestsBackend(executor)).finally(() =>
      repo.close(),
    );
    console.log(`${path}: ${rateOf(tally)}`);
    total.changes += tally.changes;
    total.doubted += tally.doubted;
  }
  console.log(`In all: ${rateOf(total)}`);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
} finally {
  await executor?.close();
  await rm(dataDir, { recursive: true, force: true });
}
