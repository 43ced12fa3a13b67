import { posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { TestsConfig } from '../../../schemas/config.js';
import { calledFiles } from '../../suite/called-files.js';
import type { Run } from '../../suite/cases.js';
import { compose, type Parts } from '../../suite/compose.js';
import { isInstalled } from '../../suite/dependencies.js';
import { expectedValues } from '../../suite/expected-values.js';
import { neverStarted } from '../../suite/faults.js';
import { graft, type Layout, overlay, type PathTest, type ReadText } from '../../suite/layout.js';
import { isCode, isSourceIn, type Roles, rolesOf, withHarnessFiles, withTestFiles } from '../../suite/roles.js';
import { withUnloadedFiles } from '../../suite/test-files.js';
import { pathMatcher } from '../../support/globs.js';
import type { Plan } from './runner.js';

const ROLES = new WeakMap<TestsConfig, Roles>();
const PATHS_AT_ONCE = 200;

/** The base and the head, and the mixtures of them that are run. */
export class Trees {
  private constructor(
    readonly base: Layout,
    readonly head: Layout,
    readonly roles: Roles,
    private readonly command: string,
    private readonly read: ReadText,
  ) {}

  static async of(
    { base, head }: { base: Layout; head: Layout },
    config: TestsConfig,
    allowed: readonly string[],
    read: ReadText,
  ): Promise<Trees> {
    const usual = ROLES.get(config) ?? rolesOf(config);
    ROLES.set(config, usual);
    // A large tree's first sorting takes seconds, which other requests must not wait for.
    for (const [index, path] of [...base.keys(), ...head.keys()].entries()) {
      usual.isTest(path);
      if (index % PATHS_AT_ONCE === 0) await setImmediate();
    }
    const listed = { ...usual, isAllowed: pathMatcher(allowed) };
    const known = withHarnessFiles(listed, await calledFiles(base, config.command, listed, read));
    const roles = config.paths ? known : withTestFiles(known, await expectedValues(base, head, known, read));
    return new Trees(base, head, roles, config.command, read);
  }

  /** The agent's own source. */
  readonly isSource: PathTest = (path) =>
    this.head.has(path) && isSourceIn(this.roles)(path) && !this.roles.isAllowed(path) && !isInstalled(path);

  atBase(): Plan {
    return { title: 'the tests at the base', layout: graft(this.base, this.head, this.roles.isAllowed), lasting: true };
  }

  async oldTests(): Promise<Plan> {
    const layout = await this.mix({ source: this.head, tests: this.base, harness: this.base });
    const guard = { roles: this.roles, base: this.atBase().layout };
    return { title: "the base's tests on the head's source", layout, guard };
  }

  async oldTestsOnNewHarness(): Promise<Plan> {
    const [roles, tests] = [await this.headRoles(), new Set(this.testCode(this.base))];
    // The head's harness may call a test of the base, which stays the base's.
    const isHarness: PathTest = (path) => roles.isHarness(path) && !tests.has(path);
    const layout = await this.mix({ source: this.head, tests: this.base, harness: this.head }, { ...roles, isHarness });
    return { title: "the base's tests with the head's harness", layout };
  }

  async newTests(harness: 'head' | 'base'): Promise<Plan> {
    const layout = await this.mix(
      { source: this.base, tests: this.head, harness: this[harness] },
      await this.headRoles(),
    );
    return { title: "the head's tests on the base's source", layout };
  }

  /** The files of a layout that may be tests: not fixtures, notes or harness. */
  testCode(layout: Layout): string[] {
    const { isTest, isHarness } = this.roles;
    return [...layout.keys()].filter((path) => isTest(path) && !isHarness(path) && isCode(path) && !isInstalled(path));
  }

  /** A run as a measure for a later one. */
  asReference(run: Run, { layout, extra = new Map() }: Plan): Promise<Run> {
    const all = overlay(layout, extra);
    return withUnloadedFiles(run, all, this.testCode(all), this.read);
  }

  /** Whether a run shows no sign of a runner. One that fails to load the code at least names some of it. */
  showsNoRunner(run: Run, { layout, extra }: Plan): boolean {
    if (run.cases.length > 0 || run.stopped || (run.exitCode > 128 && run.exitCode < 160)) return false;
    if (run.step === 'command' && neverStarted(run)) return true;
    const isLoaded = (path: string): boolean => isCode(path) && (!this.roles.isHarness(path) || path.endsWith('.py'));
    const words = new Set(run.output.split(/[^\w.-]+/));
    return ![...layout.keys(), ...(extra?.keys() ?? [])].some(
      (path) => words.has(posix.basename(path)) && isLoaded(path) && run.output.includes(path),
    );
  }

  /** With the files that the head's harness calls. */
  async headRoles(): Promise<Roles> {
    const called = await calledFiles(this.head, this.command, this.roles, this.read);
    return withHarnessFiles(this.roles, called);
  }

  private mix(parts: Omit<Parts, 'head'>, roles = this.roles): Promise<Layout> {
    return compose({ ...parts, head: this.head }, roles, this.read);
  }
}
