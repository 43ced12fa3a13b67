import type { Run } from '../../lab/experiment.js';
import type { JobResult } from '../../lab/sandbox/sandbox.js';
import type { Prepared } from '../../lab/session.js';
import type { Installed } from '../../lab/setup/installed.js';
import type { Roles } from '../../project/roles/roles.js';
import type { TestCase } from '../../project/runners/cases.js';
import { restore, straysOf } from '../../project/trees/compose.js';
import {
  differences,
  fingerprint,
  foldersAbove,
  type Layout,
  overlay,
  type PathTest,
  pick,
} from '../../project/trees/layout.js';
import { digest } from '../../support/digest.js';
import type { RunCache } from './run-cache.js';
import type { TestCommand } from './test-command.js';

export interface Plan {
  /** What it is, for a waiting caller: "the tests at the head". */
  title: string;
  layout: Layout;
  /** Undoes what `setup` does to tests and harness, unless the setup of `base` does the like. */
  guard?: { roles: Roles; base: Layout };
  /** Laid on after `setup`, which has the network and a cache, and so never sees them. */
  extra?: Layout;
  /** The test files that matter. Others may run too, and the exit code says nothing. */
  only?: readonly string[];
  /** It holds none of the agent's source, and every turn of a goal needs it again. */
  lasting?: boolean;
  /** It is the base as it was committed. */
  warmsCache?: boolean;
  /** Adds Node's `spec` reporter, to learn why a file failed. No verdict rests on such a run. */
  verbose?: boolean;
}

export interface TestRunsOptions {
  cache: RunCache;
  /** All else that a run's result rests on. */
  scope: unknown;
  hasSetup: boolean;
  report(progress: string): void;
}

type Guarded = Prepared & { undone: string[] };

/** Makes the runs of one verdict, and never the same one twice. */
export class TestRuns {
  /** The latest case seen of each id. */
  readonly cases = new Map<string, TestCase>();
  private readonly made = new Map<string, Promise<Run>>();
  private readonly underWay = new Set<{ isCrowded: boolean }>();
  private readonly stoppedInCrowd = new WeakSet<Run>();

  constructor(
    readonly command: TestCommand,
    private readonly options: TestRunsOptions,
  ) {}

  /** A second `attempt` is a run of its own, and is remembered apart, so claiming again buys no further tries. */
  async run(plan: Plan, attempt = 1): Promise<Run> {
    let run = await this.make(plan, attempt);
    if (this.stoppedInCrowd.has(run)) {
      // The other runs may have taken its time.
      await Promise.allSettled(this.made.values());
      run = await this.make(plan, attempt, true);
    }
    for (const one of run.cases) this.cases.set(one.id, one);
    return run;
  }

  /** Begins a run that will probably be needed, where it can go beside the others. */
  async startAhead(plan: Plan): Promise<Run | undefined> {
    // Its failure is met by whoever asks for the run.
    const run = this.command.isolated ? await this.make(plan, 1).catch(() => undefined) : undefined;
    for (const one of run?.cases ?? []) if (!this.cases.has(one.id)) this.cases.set(one.id, one);
    return run;
  }

  /** The runners that `setup` installs for a layout. Undefined where it fails. */
  async installedFor(layout: Layout): Promise<Installed | undefined> {
    const prepared = await this.command.prepare(this.withoutReport(layout));
    return 'layout' in prepared ? (prepared.runners ?? {}) : undefined;
  }

  private async make(plan: Plan, attempt: number, isRetry = false): Promise<Run> {
    const layout = this.withoutReport(plan.layout);
    const { extra = new Map(), verbose = false } = plan;
    // What the guard undoes is part of the key, so a guarded run must be set up before it is looked for.
    const guarded = plan.guard && (await this.prepare(layout, plan, attempt));
    if (guarded && 'failure' in guarded) return failedSetup(guarded.failure);
    const { command, leftOut } = await this.narrow(overlay(layout, extra), plan.only);
    const files = [fingerprint(layout), guarded?.undone ?? [], fingerprint(extra), [...leftOut]];
    const key = digest([this.options.scope, files, command, attempt, verbose], 43);
    const isOwnTree = extra.size === 0;
    const keeping = { lasting: plan.lasting, disk: plan.lasting && isOwnTree ? this.command.memo : undefined };

    const start = async (): Promise<Run> => {
      const known = await this.options.cache.get(key, keeping);
      if (known) return known;
      const prepared = guarded ?? (await this.prepare(layout, plan, attempt));
      if ('failure' in prepared) return failedSetup(prepared.failure);
      this.options.report(`Running ${plan.title}${attempt > 1 || isRetry ? ' again' : ''}`);
      const wanted = pick(overlay(prepared.layout, extra), (path) => !leftOut.has(path));
      const invocation = { command, verbose, warmsCache: plan.warmsCache && isOwnTree && !plan.only };
      const { run, isCrowded } = await this.watch(this.command.execute({ ...prepared, layout: wanted }, invocation));
      if (isCrowded && !isRetry && run.stopped?.includes('time')) this.stoppedInCrowd.add(run);
      else await this.options.cache.set(key, run, keeping);
      return run;
    };
    const name = `${key} ${isRetry}`;
    if (!this.made.has(name)) this.made.set(name, start());
    return this.made.get(name) as Promise<Run>;
  }

  private async watch(running: Promise<Run>): Promise<{ run: Run; isCrowded: boolean }> {
    const mine = { isCrowded: false };
    this.underWay.add(mine);
    if (this.command.isolated && this.underWay.size > 1) for (const one of this.underWay) one.isCrowded = true;
    return { run: await running.finally(() => this.underWay.delete(mine)), isCrowded: mine.isCrowded };
  }

  private async narrow(layout: Layout, only?: readonly string[]): Promise<{ command?: string; leftOut: Set<string> }> {
    const narrowed = only?.length ? await this.command.only([...only], layout) : undefined;
    const leftOut = new Set(narrowed ? differences(layout, narrowed.layout) : []);
    return { command: narrowed?.command, leftOut };
  }

  private withoutReport(layout: Layout): Layout {
    return pick(layout, (path) => !this.command.isReport(path));
  }

  private async prepare(
    layout: Layout,
    { title, guard }: Plan,
    attempt: number,
  ): Promise<Guarded | { failure: JobResult }> {
    if (this.options.hasSetup) this.options.report(`Setting up for ${title}`);
    const prepared = await this.command.prepare(layout, attempt);
    if ('failure' in prepared) return prepared;
    const restored = guard ? await this.restored(layout, prepared.layout, guard) : prepared.layout;
    return { ...prepared, layout: restored, undone: differences(prepared.layout, restored) };
  }

  private async restored(before: Layout, after: Layout, { roles, base }: NonNullable<Plan['guard']>): Promise<Layout> {
    if (before === after) return after;
    let kept: PathTest = () => false;
    if (straysOf(before, after, roles).length > 0) {
      const atBase = await this.command.prepare(this.withoutReport(base));
      const tracked = new Set([...before.keys()].flatMap(foldersAbove));
      // Where the base cannot be built, what lies in a folder of setup's own is taken for build output.
      const isOutput: PathTest = (path) => foldersAbove(path).some((top, depth) => depth === 0 && !tracked.has(top));
      kept = 'layout' in atBase ? (path) => atBase.layout.has(path) : isOutput;
    }
    return restore(before, after, roles, kept);
  }
}

function failedSetup(failure: JobResult): Run {
  return { ...failure, step: 'setup', cases: [] };
}
