import { posix } from 'node:path';
import { shellLine } from '../../../support/shell.js';
import type { Project } from '../../trees/project.js';
import { checkName, needsNetwork, onlyChecks, readsCoverage } from './chain-checks.js';
import type { PackageManager } from './package-manager.js';
import type { Link } from './script-chain.js';
import { type TestLine, testLineOf } from './test-line.js';

/** The chain of `npm test`, sorted into what prepares the tests, what runs them, and what checks something else. */
export interface PackagePlan {
  /** What the root does before any package is tested. */
  preparation?: string;
  suites: PlannedSuite[];
  checks: Record<string, string>;
  notes: string[];
}

export interface PlannedSuite {
  runner: string;
  folder: string;
  report: string;
  /** From the checkout's root. */
  command: string;
  /** Set where the package's `test` script is all that it takes. */
  through?: TestLine['through'];
}

export async function planOf(chain: readonly Link[], project: Project, manager: PackageManager): Promise<PackagePlan> {
  const plan: PackagePlan = { suites: [], checks: {}, notes: [] };
  const isOnlyAtRoot = chain.filter(({ tests }) => tests).every(({ folder }) => folder === '.');
  const isSingle = isOnlyAtRoot && chain.filter(({ tests }) => tests).length === 1;
  const needed: Link[] = [];

  const inFolder = (folder: string, line: string): string =>
    folder === '.' ? line : `(cd ${shellLine([folder])} && ${line})`;
  const joined = (links: readonly Link[], last: string): string =>
    [...links.map(({ text, end }) => `${text} ${end}`), last].join(' ');
  const neededIn = (folder: string): Link[] => needed.filter((link) => link.folder === folder);
  const asLine = (folder: string, line: string): string =>
    inFolder(folder, /^npm [\w :-]+$/.test(line) ? line : manager.asScript(line, folder));
  const atRoot = (): string[] => neededIn('.').map(({ text }) => asLine('.', text));
  function addCheck({ folder, name }: Pick<Link, 'folder' | 'name'>, text: string, isPrepared: boolean): void {
    const line = asLine(folder, joined(isPrepared ? neededIn(folder) : [], text));
    const command = [...(isPrepared && folder !== '.' ? atRoot() : []), line].join(' && ');
    plan.checks[checkName(folder === '.' ? [name] : [posix.basename(folder), name], plan.checks)] = command;
  }

  for (const [at, link] of chain.entries()) {
    const { folder, tests, text } = link;
    const later = chain.slice(at + 1).filter((one) => folder === '.' || one.folder === folder);
    if (needsNetwork(link)) plan.notes.push(`Left out \`${text}\`, since runs have no network.`);
    else if (tests) {
      const ending = tests.runner.script?.reportEnding;
      const count = plan.suites.filter((suite) => suite.folder === folder).length;
      const report =
        isSingle && ending === 'xml' ? 'junit.xml' : `test-report${count > 0 ? `-${count + 1}` : ''}.${ending}`;
      const line = await testLineOf(tests, report, project.within(folder), manager);
      const before = folder === '.' && !isOnlyAtRoot ? [] : neededIn(folder);
      const isPlain = line.isThroughScript && before.length === 0;
      const command = isPlain ? inFolder(folder, line.text) : asLine(folder, joined(before, line.text));
      const through = isPlain && tests.script === 'test' ? line.through : undefined;
      plan.suites.push({ runner: tests.runner.name, folder, report, command, through });

      const readers = later.filter((one) => one.folder === folder && readsCoverage(one) && !needsNetwork(one));
      if (line.hasCoverageGate || readers.some(({ programs }) => /check-coverage|--100/.test(programs.join()))) {
        addCheck({ folder, name: 'coverage' }, [text, ...readers.map((one) => one.text)].join(' && '), true);
      } else if (tests.coverageTool)
        plan.notes.push(`Left out ${tests.coverageTool.name}, which only reports coverage here.`);
    } else if (readsCoverage(link) && chain.slice(0, at).some((one) => one.tests)) {
      // It has gone with the tests whose coverage it reads.
    } else if (onlyChecks(link) || !later.some((one) => one.tests)) addCheck(link, text, true);
    else needed.push(link);
  }
  return { ...plan, preparation: isOnlyAtRoot ? undefined : atRoot().join(' && ') || undefined };
}
