import type { Request } from '../../../schemas/turn.js';
import { ReportPlace } from '../../runs/reports.js';
import type { Workshop } from '../../runs/workshop.js';
import { SetupError } from '../../support/errors.js';
import type { Backend, Evidence, Scene } from '../backend.js';
import { hasWorkBetween } from '../commit-audit/work.js';
import { BACKSTOP_MS } from '../timeout.js';
import { readHeldOut } from './held-out.js';
import { judge } from './judge.js';
import { createRunCache, type RunCache, Runner } from './runner.js';
import { Trees } from './trees.js';
import { Trial } from './trial.js';

const RUNG = 'test-run';

/** Answers `tests-pass` and `red-green` by running the tests itself. */
export function createTestsBackend(workshop: Workshop): Backend {
  const cache = createRunCache();
  return {
    queued: true,
    timeoutMs: BACKSTOP_MS,
    look: (request, scene) =>
      look(workshop, cache, request, scene).catch((error) => {
        if (error instanceof SetupError) return { outcome: 'refused', rung: RUNG, detail: error.message };
        throw error;
      }),
  };
}

async function look(workshop: Workshop, cache: RunCache, { kind }: Request, scene: Scene): Promise<Evidence> {
  const { repo, base, commit } = scene;
  const config = repo.config.tests;
  if (!config)
    throw new SetupError(
      `${kind} needs repos.${repo.name}.tests in the configuration: a command and its junit. loopgate init writes them.`,
    );
  if (kind === 'red-green' && !base)
    throw new SetupError('red-green needs a base: name a goal, or give one (base_ref, or --base).');
  const report = new ReportPlace(config.junit);
  const heldOut = config.holdout === undefined ? undefined : await readHeldOut(config.holdout);
  const log = workshop.log.child({ repo: repo.name, commit });

  return workshop.withSession(repo, { ...config, report }, scene.signal, async (session) => {
    scene.report('Reading the commits');
    const head = await session.layoutOf(commit);
    const layouts = base && { head, base: await session.baseLayout(base) };
    const trees = layouts ? await Trees.of(layouts, config, scene.allowTestChanges, session.read) : undefined;
    const hasWork = !base || (await hasWorkBetween(repo, base, commit, scene.signal));
    const trial = new Trial(new Runner(session, config, report, cache, scene), config, session.read);
    const result = await judge(trial, { head, trees, hasWork, heldOut, needsProof: kind === 'red-green', log });
    const seen = { rung: RUNG, sandbox: workshop.sandbox, tests: trial.keys() };
    if (typeof result === 'string') return { outcome: 'witnessed', detail: result, findings: trial.notes, ...seen };
    return { outcome: 'not_yet', ...result, findings: [...result.findings, ...trial.notes], ...seen };
  });
}
