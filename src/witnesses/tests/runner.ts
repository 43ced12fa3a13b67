import { LRUCache } from 'lru-cache';
import type { TestsConfig } from '../../../schemas/config.js';
import { parseReports } from '../../runs/parse-reports.js';
import { type ReportPlace, UnreadableReport } from '../../runs/reports.js';
import type { Prepared, Session, Whereabouts } from '../../runs/session.js';
import type { Outcome } from '../../sandbox/sandbox.js';
import type { Run } from '../../suite/cases.js';
import { restore, straysOf } from '../../suite/compose.js';
import { neverStarted } from '../../suite/faults.js';
import { SPEC_REPORTER, withCauses } from '../../suite/file-failures.js';
import {
  differences,
  EMPTY_FOLDER,
  fingerprint,
  foldersAbove,
  type Layout,
  overlay,
  type PathTest,
  pick,
} from '../../suite/layout.js';
import type { Roles } from '../../suite/roles.js';
import type { Installed } from '../../suite/swaps.js';
import { identifyFiles } from '../../suite/test-files.js';
import { digest } from '../../support/digest.js';
import type { Scene } from '../backend.js';

export interface Plan {
  /** What it is, for a waiting caller: "the tests at the head". */
  title: string;
  layout: Layout;
  /** Undoes what `setup` does to tests and harness, unless the setup of `base` does the like. */
  guard?: { roles: Roles; base: Layout };
  /** Laid on after `setup`, which has the network and a cache, and so never sees them. */
  extra?: Layout;
  /** It holds none of the agent's source, and every turn of a goal needs it again. */
  lasting?: boolean;
  /** Adds Node's `spec` reporter, to learn why a file failed. No verdict rests on such a run. */
  verbose?: boolean;
}

interface Guarded extends Prepared {
  undone: string[];
}

export type RunCache = LRUCache<string, Run>;

const MINUTE = 60_000;
const CACHE_BYTES = 64 * 2 ** 20;

// Left alone, pytest runs nothing once a file fails to load, and jest-junit leaves such a file out of its report.
const RUNNER_ENV = { PYTEST_ADDOPTS: '--continue-on-collection-errors', JEST_JUNIT_REPORT_TEST_SUITE_ERRORS: 'true' };

export function createRunCache(): RunCache {
  return new LRUCache({ maxSize: CACHE_BYTES, sizeCalculation: (run) => 2 * JSON.stringify(run).length });
}

/** Makes the runs of one verdict, and never the same one twice. */
export class Runner {
  private readonly made = new Map<string, Run>();

  constructor(
    private readonly session: Session,
    private readonly config: TestsConfig,
    private readonly report: ReportPlace,
    private readonly cache: RunCache,
    private readonly scene: Pick<Scene, 'repo' | 'report'>,
  ) {}

  /** A second `attempt` is a run of its own, and is remembered apart, so claiming again buys no further tries. */
  async run(plan: Plan, attempt = 1): Promise<Run> {
    const layout = this.withoutReport(plan.layout);
    const { guard, extra = new Map(), verbose = false } = plan;
    // What the guard undoes is part of the key, so a guarded run must be set up before it is looked for.
    let prepared = guard && (await this.prepare(layout, plan, attempt));
    if (prepared && 'failure' in prepared) return { ...prepared.failure, step: 'setup', cases: [] };
    const { repo } = this.scene;
    const key = digest(
      [repo.name, this.config, fingerprint(layout), prepared?.undone ?? [], fingerprint(extra), attempt, verbose],
      43,
    );
    const known = this.made.get(key) ?? this.cache.get(key);
    if (known) return known;

    prepared ??= await this.prepare(layout, plan, attempt);
    if ('failure' in prepared) return { ...prepared.failure, step: 'setup', cases: [] };
    this.scene.report(`Running ${plan.title}${attempt > 1 ? ' again' : ''}`);
    const run = await this.execute({ ...prepared, layout: overlay(prepared.layout, extra) }, verbose);
    this.made.set(key, run);
    if (!neverStarted(run)) this.cache.set(key, run, { ttl: lifetimeOf(run, plan) });
    return run;
  }

  /** The runners that `setup` installs for a layout. Undefined where it fails. */
  async installedFor(layout: Layout): Promise<Installed | undefined> {
    const prepared = await this.session.prepare(this.withoutReport(layout));
    return 'layout' in prepared ? (prepared.runners ?? {}) : undefined;
  }

  private withoutReport(layout: Layout): Layout {
    return pick(layout, (path) => !this.report.matches(path));
  }

  private async prepare(
    layout: Layout,
    { title, guard }: Plan,
    attempt: number,
  ): Promise<Guarded | { failure: Outcome }> {
    if (this.config.setup) this.scene.report(`Setting up for ${title}`);
    const prepared = await this.session.prepare(layout, attempt);
    if ('failure' in prepared) return prepared;
    const restored = guard ? await this.restored(layout, prepared.layout, guard) : prepared.layout;
    return { ...prepared, layout: restored, undone: differences(prepared.layout, restored) };
  }

  private async restored(before: Layout, after: Layout, { roles, base }: NonNullable<Plan['guard']>): Promise<Layout> {
    if (before === after) return after;
    let kept: PathTest = () => false;
    if (straysOf(before, after, roles).length > 0) {
      const atBase = await this.session.prepare(this.withoutReport(base));
      const tracked = new Set([...before.keys()].flatMap(foldersAbove));
      // Where the base cannot be built, what lies in a folder of setup's own is taken for build output.
      const isOutput: PathTest = (path) => foldersAbove(path).some((top, depth) => depth === 0 && !tracked.has(top));
      kept = 'layout' in atBase ? (path) => atBase.layout.has(path) : isOutput;
    }
    return restore(before, after, roles, kept);
  }

  private execute(prepared: Prepared, verbose: boolean): Promise<Run> {
    const { folder } = this.report;
    const fresh = this.withoutReport(prepared.layout);
    // Some runners do not make the report's folder.
    const layout = folder ? overlay(new Map([[folder, EMPTY_FOLDER]]), fresh) : fresh;
    const env: Record<string, string> = { ...RUNNER_ENV, ...this.config.env };
    if (verbose) env.NODE_OPTIONS = `${env.NODE_OPTIONS ?? ''} ${SPEC_REPORTER}`;
    const job = { command: this.config.command, env };
    return this.session.run({ ...prepared, layout }, job, async (outcome, checkout) => {
      const { cases, noReport } = outcome.stopped ? { cases: [], noReport: undefined } : await this.read(checkout);
      const identified = await identifyFiles(cases, layout, this.session.read);
      return { ...outcome, step: 'command', noReport, cases: withCauses(identified, outcome.output) };
    });
  }

  private async read({ folder, seenAs }: Whereabouts): Promise<Pick<Run, 'cases' | 'noReport'>> {
    try {
      return await parseReports(await this.report.read(folder), seenAs);
    } catch (error) {
      if (!(error instanceof UnreadableReport)) throw error;
      return { cases: [], noReport: `The report ${this.report.pattern} ${error.message}` };
    }
  }
}

/** What the network or a busy machine may have caused is forgotten soon. */
function lifetimeOf(run: Run, { lasting }: Plan): number {
  if (run.stopped || run.noReport) return (lasting ? 30 : 1) * MINUTE;
  return (lasting ? 24 * 60 : 10) * MINUTE;
}
