import type { TestsConfig } from '../../../schemas/config.js';
import type { Finding } from '../../../schemas/witness.js';
import type { Run } from '../../suite/cases.js';
import { type Fault, faultsOf } from '../../suite/faults.js';
import type { ReadText } from '../../suite/layout.js';
import { digest } from '../../support/digest.js';
import { counted, oneLine } from '../../support/text.js';
import type { Evidence } from '../backend.js';
import type { Plan, Runner } from './runner.js';

const MAX_FINDINGS = 25;

/** Why a claim does not stand. */
export interface Setback {
  outcome?: 'refused';
  detail: string;
  findings: Finding[];
  remedy: string;
}

export interface Settled {
  run: Run;
  faults: Fault[];
  /** What went wrong the first time, where the second run was clean. */
  flukes: Fault[];
}

/** One verdict in the making: its runs, and what they have shown so far. */
export class Trial {
  /** Findings that do not block. */
  readonly notes: Finding[] = [];
  readonly flaky = new Set<string>();
  readonly failing = new Set<string>();
  readonly passing = new Set<string>();
  readonly failingAtBase = new Set<string>();

  constructor(
    readonly runner: Runner,
    readonly config: TestsConfig,
    readonly read: ReadText,
  ) {}

  /** A failure gets one more run. One that was stopped at a limit does not, since that would double the wait. */
  async settle(plan: Plan, judge: (run: Run) => Fault[]): Promise<Settled> {
    const first = await this.runner.run(plan);
    const flukes = judge(first);
    const run = flukes.length === 0 || first.stopped ? first : await this.runner.run(plan, 2);
    const faults = run === first ? flukes : judge(run);
    for (const { test } of [...faults, ...(faults.length > 0 ? flukes : [])]) if (test) this.failing.add(test);
    return { run, faults, flukes: faults.length > 0 ? [] : flukes };
  }

  /** The faults of a plan, with the causes that its runner kept to itself. Never for held-out tests. */
  async explain(plan: Plan, faults: Fault[]): Promise<Fault[]> {
    if (!faults.some(({ isMute }) => isMute)) return faults;
    const run = await this.runner.run({ ...plan, title: `${plan.title}, to see why a file fails`, verbose: true });
    const told = new Map(faultsOf(run, this.config).map((fault) => [fault.test, fault]));
    return faults.map((fault) => (fault.isMute && told.get(fault.test)) || fault);
  }

  noteFlaky(flukes: readonly Fault[]): void {
    const fresh = flukes.filter(({ test, detail }) => !this.flaky.has(test ?? detail));
    for (const { test, detail } of fresh) this.flaky.add(test ?? detail);
    const notes = fresh.map(({ test, detail }) => ({
      code: 'FLAKY_TEST',
      test,
      detail: `Flaky: it went wrong once, and passed on a second run. ${detail}`,
    }));
    this.notes.push(...findingsOf(notes, false));
  }

  keys(): NonNullable<Evidence['tests']> {
    const passing = [...this.passing].filter((id) => !this.failing.has(id));
    const keysOf = (ids: Iterable<string>): string[] => [...ids].map((id) => digest(id));
    return { failing: keysOf(this.failing), passing: keysOf(passing), failingAtBase: keysOf(this.failingAtBase) };
  }
}

export function findingsOf(faults: readonly Fault[], blocking = true): Finding[] {
  const shown = faults.slice(0, MAX_FINDINGS).map(({ code, test, detail }) => {
    return { code, ...(test !== undefined && { subject: oneLine(test, 300) }), detail, blocking };
  });
  const rest = faults.slice(MAX_FINDINGS);
  return rest[0]
    ? [...shown, { code: rest[0].code, detail: `And ${counted(rest.length, 'other')}.`, blocking }]
    : shown;
}
