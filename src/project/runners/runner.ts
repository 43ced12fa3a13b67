import type { TestsConfig } from '../../../schemas/config.js';
import type { Layout, PathTest } from '../trees/layout.js';
import type { Project } from '../trees/project.js';
import type { TestCase } from './cases.js';
import type { Machine, Recipe, ScriptRecipe } from './recipes/recipe.js';
import type { JunitReport } from './reports/junit-report.js';

/** All that is particular to one test runner. What an adapter leaves out is done as for any JUnit report. */
export interface Runner {
  /** For `tests.runner`. */
  name: string;
  /** The name of its program, with no folder. */
  program?: RegExp;
  /** For a program that does other things too: whether these arguments make it run tests. */
  runsTests?(args: readonly string[]): boolean;
  /** Matches the text of a file that uses it, where `node FILE` is enough to run that file's tests. */
  loadedBy?: RegExp;
  /** For `init`, where a package script starts it. */
  script?: ScriptRecipe;
  /** For `init`, where the project is one of its kind. */
  recipe?(project: Project, machine: Machine): Promise<Recipe | undefined>;
  /** Variables without which its report leaves something out. */
  env?: Record<string, string>;
  /** One line of shell, ending in `; `, without which its report leaves something out. Empty where none is of use. */
  prelude?(args: readonly string[], config: TestsConfig): string;
  /** The files that it picks up when started with `args` at the top of `project`. */
  testFiles?(args: readonly string[], project: Project): Promise<PathTest>;
  /** To run only some test files, the others are left out. Those for which this gives the same text stay together. */
  groupOf?(path: string): string;
  junit?: ReportFormat<JunitReport>;
  /** For a runner that writes no JUnit XML unaided. */
  native?: ReportFormat<string>;
  /** The cases of any run, with the failures that this runner only prints. */
  complete?(cases: TestCase[], run: FinishedRun, config: TestsConfig): TestCase[];
}

export interface FinishedRun {
  /** The path by which the command knew its checkout. */
  checkout: string;
  output: string;
  exitCode: number;
  layout: Layout;
}

export interface ReportFormat<Report> {
  recognises(report: Report): boolean;
  read(report: Report): TestCase[];
}
