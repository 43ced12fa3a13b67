import type { TestsConfig } from '../../../schemas/config.js';
import type { Run } from '../../lab/experiment.js';
import type { Memo } from '../../lab/memo.js';
import { type ReportPlace, UnreadableReport } from '../../lab/reports.js';
import type { JobResult } from '../../lab/sandbox/sandbox.js';
import type { CheckoutPaths, Preparation, Prepared, Session } from '../../lab/session.js';
import type { Runners } from '../../project/runners/index.js';
import { EMPTY_FOLDER, type Layout, overlay, type PathTest, pick, type ReadText } from '../../project/trees/layout.js';

export interface Invocation {
  /** In place of the configured one. */
  command?: string;
  verbose?: boolean;
  warmsCache?: boolean;
}

/** All that the rules need of the world: a repository's `setup` and test command, and what they report. */
export interface TestCommand {
  /** Whether runs may go side by side. */
  readonly isolated: boolean;
  readonly memo: Memo;
  readonly read: ReadText;
  readonly isReport: PathTest;
  readonly isTestFile: PathTest;
  /** A run of at least these test files. Undefined where the runner cannot be narrowed. */
  only: Runners['only'];
  prepare(layout: Layout, attempt?: number): Promise<Preparation>;
  /** How `setup` fails on the base at present, where it has worked before. */
  setupOutage(base: Layout): Promise<JobResult | undefined>;
  execute(prepared: Prepared, invocation: Invocation): Promise<Run>;
}

/** Runs the configured command in a session's sandbox, and reads its report. */
export function testCommandIn(
  session: Session,
  config: TestsConfig,
  report: ReportPlace,
  runners: Runners,
): TestCommand {
  async function readReport(
    { folder, seenAs }: CheckoutPaths,
    layout: Layout,
    { output, exitCode }: JobResult,
  ): Promise<Pick<Run, 'cases' | 'noReport'>> {
    try {
      return await runners.read(await report.read(folder), { checkout: seenAs, output, exitCode, layout });
    } catch (error) {
      if (!(error instanceof UnreadableReport)) throw error;
      return { cases: [], noReport: `The report ${report.pattern} ${error.message}` };
    }
  }

  async function execute(
    prepared: Prepared,
    { command = config.command, verbose, warmsCache }: Invocation,
  ): Promise<Run> {
    const fresh = pick(prepared.layout, (path) => !report.matches(path));
    // Some runners do not make the report's folder.
    const layout = report.folder ? overlay(new Map([[report.folder, EMPTY_FOLDER]]), fresh) : fresh;
    const plain = { ...runners.env, ...config.env };
    const env = verbose ? runners.verbose(plain) : plain;
    const request = { command: await runners.commandIn(layout, command), env, warmsCache };
    return session.run({ ...prepared, layout }, request, async (result, checkout) => {
      const reported = result.stopped ? { cases: [] } : await readReport(checkout, layout, result);
      return { ...result, step: 'command', ...reported };
    });
  }

  return {
    isolated: session.isolated,
    memo: session.memo,
    read: session.read,
    isReport: report.matches,
    isTestFile: (path) => runners.isTestFile(path),
    only: (files, layout) => runners.only(files, layout),
    prepare: (layout, attempt) => session.prepare(layout, attempt),
    setupOutage: (base) => session.setupOutage(base),
    execute,
  };
}
