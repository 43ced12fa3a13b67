import type { TestsConfig } from '../../../schemas/config.js';
import type { HoldoutTrial } from '../../../schemas/holdout.js';
import type { Request } from '../../../schemas/turn.js';
import { workBetween } from '../../changes/work.js';
import type { Executor } from '../../lab/executor.js';
import { ReportPlace } from '../../lab/reports.js';
import { runnersFor } from '../../project/runners/index.js';
import type { Layout } from '../../project/trees/layout.js';
import { readGuards, readHeldOut } from '../../rules/held-out/files.js';
import { tryOnBase } from '../../rules/held-out/try-on-base.js';
import { RunCache } from '../../rules/tests/run-cache.js';
import { testCommandIn } from '../../rules/tests/test-command.js';
import { TestRuns } from '../../rules/tests/test-runs.js';
import { Trial } from '../../rules/tests/trial.js';
import { SetupError } from '../../support/errors.js';
import { VERSION } from '../../support/version.js';
import type { Backend, Evidence, WitnessInput } from '../backend.js';
import { BACKSTOP_MS } from '../timeout.js';
import { gatherEvidence } from './evidence.js';

const RUNG = 'test-run';

/** Answers `tests-pass` and `red-green` by running the tests itself. */
export function createTestsBackend(executor: Executor): Backend {
  const cache = new RunCache();

  function withTrial<T>(
    config: TestsConfig,
    { repo, commit, base: baseCommit, signal, report }: WitnessInput,
    work: (trial: Trial, head: Layout, base?: Layout) => Promise<T>,
  ): Promise<T> {
    const reportPlace = new ReportPlace(config.junit);
    return executor.withSession(repo, { ...config, report: reportPlace }, signal, async (session) => {
      report('Reading the commits');
      const head = await session.layoutOf(commit);
      const base = baseCommit === undefined ? undefined : await session.baseLayout(baseCommit);
      // The base's settings say which files are tests, so that the work cannot take one off the list.
      const runners = await runnersFor(config, base ?? head, session.read);
      const options = { cache, scope: [VERSION, repo.name, config], hasSetup: config.setup !== undefined, report };
      const runs = new TestRuns(testCommandIn(session, config, reportPlace, runners), options);
      return work(new Trial(runs, config), head, base);
    });
  }

  async function look({ kind }: Request, input: WitnessInput): Promise<Evidence> {
    const { repo, base: baseCommit, commit, allowTestChanges } = input;
    const config = configOf(input, kind);
    const needsProof = kind === 'red-green';
    if (needsProof && !baseCommit) {
      throw new SetupError('red-green needs a base: name a goal, or give one (base_ref, or --base).');
    }
    const heldOut = await readHeldOut(config.holdout, input.holdout);
    const guards = readGuards(input.guards);
    const log = executor.log.child({ repo: repo.name, commit });
    const work = baseCommit ? await workBetween(repo, baseCommit, commit, input.signal) : 'some';
    const evidence = await withTrial(config, input, (trial, head, base) =>
      gatherEvidence(trial, { head, base, work, allowTestChanges, heldOut, guards, needsProof, log }),
    );
    return { ...evidence, rung: RUNG, sandbox: executor.sandbox };
  }

  async function tryHoldout(input: WitnessInput): Promise<HoldoutTrial> {
    const files = (await readHeldOut(undefined, input.holdout))?.all ?? new Map();
    const atBase = { ...input, base: input.commit };
    return withTrial(configOf(input, 'A held-out test'), atBase, (trial, base) => tryOnBase(trial, base, files));
  }

  return {
    queued: true,
    timeoutMs: BACKSTOP_MS,
    tryHoldout,
    look: (request, input) =>
      look(request, input).catch((error) => {
        if (error instanceof SetupError) return { outcome: 'refused', rung: RUNG, detail: error.message };
        throw error;
      }),
  };
}

function configOf({ repo }: WitnessInput, needer: string): TestsConfig {
  if (repo.config.tests) return repo.config.tests;
  throw new SetupError(
    `${needer} needs repos.${repo.name}.tests in the configuration: a command and its junit. loopgate init writes them.`,
  );
}
