import type { TestsConfig } from '../../../schemas/config.js';
import type { Finding } from '../../../schemas/witness.js';
import type { Run } from '../../lab/experiment.js';
import { isCode } from '../../project/roles/classify.js';
import { isInstalled } from '../../project/roles/dependencies.js';
import { isTestPath } from '../../project/roles/test-paths.js';
import type { TestCase } from '../../project/runners/cases.js';
import { locateTests, type TestLocation } from '../../project/runners/locate.js';
import { subjectOf } from '../../project/runners/names.js';
import type { Layout, ReadText } from '../../project/trees/layout.js';
import type { Doubt } from '../../reviews/doubt.js';
import { digest } from '../../support/digest.js';
import { counted } from '../../support/text.js';
import type { Evidence } from '../../witnesses/backend.js';
import { type Fault, faultsOf } from '../faults/faults.js';
import type { Plan, TestRuns } from './test-runs.js';

const MAX_FINDINGS = 25;

/** Why a claim does not stand, whatever a reviewer may say. */
export interface Rejection {
  outcome?: 'refused';
  detail: string;
  findings: Finding[];
  remedy: string;
}

/** Doubts of one kind, with what they come to and how to mend them. */
export interface Doubts {
  detail: string;
  doubts: Doubt[];
  remedy: string;
}

export interface Settled {
  run: Run;
  faults: Fault[];
  /** What went wrong the first time, where the second run was clean. */
  flakyFaults: Fault[];
}

/** One verdict in the making: its runs, and what they have shown so far. */
export class Trial {
  /** Findings that do not block. */
  readonly notes: Finding[] = [];
  readonly doubts: Doubts[] = [];
  /** The summary of a claim that stands: what was checked, and what was not. */
  readonly seen: string[] = [];
  readonly flaky = new Set<string>();
  readonly failing = new Set<string>();
  readonly passing = new Set<string>();
  readonly failingAtBase = new Set<string>();
  passedAtBase?: number;
  /** Files outside the usual test paths that may hold tests: those that the work changed. */
  changedFiles: readonly string[] = [];
  readonly read: ReadText;
  readonly cases: ReadonlyMap<string, TestCase>;

  constructor(
    readonly runs: TestRuns,
    readonly config: TestsConfig,
  ) {
    this.read = runs.command.read;
    this.cases = runs.cases;
  }

  /** A failure gets one more run. One that was stopped at a limit does not, since that would double the wait. */
  async settle(plan: Plan, judge: (run: Run) => Fault[] | Promise<Fault[]>): Promise<Settled> {
    const first = await this.runs.run(plan);
    const flakyFaults = await judge(first);
    const run = flakyFaults.length === 0 || first.stopped ? first : await this.runs.run(plan, 2);
    const faults = run === first ? flakyFaults : await judge(run);
    for (const { test } of [...faults, ...(faults.length > 0 ? flakyFaults : [])]) if (test) this.failing.add(test);
    return { run, faults, flakyFaults: faults.length > 0 ? [] : flakyFaults };
  }

  /** The faults of a plan, with the causes that its runner kept to itself. Never for held-out tests. */
  async explain(plan: Plan, faults: Fault[]): Promise<Fault[]> {
    if (!faults.some(({ isMute }) => isMute)) return faults;
    const run = await this.runs.run({ ...plan, title: `${plan.title}, to see why a file fails`, verbose: true });
    const told = new Map(faultsOf(run, this.config).map((fault) => [fault.test, fault]));
    return faults.map((fault) => (fault.isMute && told.get(fault.test)) || fault);
  }

  /** Where the tests with these ids stand in a layout. One that is not found has no entry. */
  locate(ids: Iterable<string>, layout: Layout): Promise<Map<string, TestLocation[]>> {
    // A test that was never reached is known only by the name that its file declares.
    const cases = [...ids].map((id) => this.cases.get(id) ?? { id, name: id, titles: [], origin: '' });
    const mayHoldTests = (path: string): boolean => isTestPath(path) || this.runs.command.isTestFile(path);
    const paths = new Set([...this.changedFiles, ...[...layout.keys()].filter(mayHoldTests)]);
    const candidates = [...paths].filter((path) => layout.has(path) && isCode(path) && !isInstalled(path));
    return locateTests(cases, layout, candidates, this.read);
  }

  /** The files that hold these tests. Undefined where one is not found. */
  async filesOf(ids: readonly string[], layout: Layout): Promise<string[] | undefined> {
    const found = await this.locate(ids, layout);
    if (!ids.every((id) => found.has(id))) return undefined;
    return [...new Set([...found.values()].flat().map(({ path }) => path))].sort();
  }

  note(code: string, detail: string): void {
    this.notes.push({ code, detail, blocking: false });
  }

  noteFlaky(flakyFaults: readonly Fault[]): void {
    const fresh = flakyFaults.filter(({ test, detail }) => !this.flaky.has(test ?? detail));
    for (const { test, detail } of fresh) this.flaky.add(test ?? detail);
    const notes = fresh.map(({ test, detail }) => ({
      code: 'FLAKY_TEST',
      test,
      detail: `Flaky: it went wrong once, and passed on a second run. ${detail}`,
    }));
    this.notes.push(...findingsOf(notes, false));
  }

  doubt(group: Doubts): void {
    if (group.doubts.length > 0) this.doubts.push(group);
  }

  keys(): NonNullable<Evidence['tests']> {
    const passing = [...this.passing].filter((id) => !this.failing.has(id));
    const keysOf = (ids: Iterable<string>): string[] => [...ids].map((id) => digest(id));
    const { failing, failingAtBase } = this;
    return { failing: keysOf(failing), passing: keysOf(passing), failingAtBase: keysOf(failingAtBase) };
  }
}

export function findingsOf(faults: readonly Fault[], blocking = true): Finding[] {
  const shown = faults.slice(0, MAX_FINDINGS).map(({ code, test, detail, path, line }) => ({
    code,
    ...(test !== undefined && { subject: subjectOf(test) }),
    detail,
    blocking,
    ...(path !== undefined && { path, line }),
  }));
  const rest = faults.slice(MAX_FINDINGS);
  return rest[0]
    ? [...shown, { code: rest[0].code, detail: `And ${counted(rest.length, 'other')}.`, blocking }]
    : shown;
}
