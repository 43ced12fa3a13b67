import type { Project } from '../../trees/project.js';
import type { PackageManager } from './package-manager.js';
import type { ScriptRecipe } from './recipe.js';
import type { TestLink } from './script-chain.js';

/** A link that starts a runner, changed to write a report. */
export interface TestLine {
  /** For the shell as it is where `isThroughScript`, and otherwise as a line of a script. */
  text: string;
  isThroughScript: boolean;
  /** The same through another command that runs the script, where flags alone can do it. */
  through?(call: string): string;
  hasCoverageGate: boolean;
}

const REDIRECTED = /\s+\d?>.*$/;

export async function testLineOf(
  { runner, args, bare, script, coverageTool }: TestLink,
  report: string,
  project: Project,
  manager: PackageManager,
): Promise<TestLine> {
  const recipe = runner.script as ScriptRecipe;
  const gate = (await recipe.coverageGate?.isSet(args, project)) ? recipe.coverageGate : undefined;
  const hasCoverageGate = gate !== undefined || coverageTool?.isGate === true;
  const plain = [recipe.clashing, gate?.clashing, REDIRECTED].reduce<string>(
    (text, flags) => (flags ? text.replace(flags, '') : text),
    bare,
  );
  const flags = [recipe.flags(report), gate?.off].filter(Boolean).join(' ');
  const isOutput = recipe.reportEnding === 'tap';
  const appended = (start: string): string => [start, flags, isOutput && `> ${report}`].filter(Boolean).join(' ');

  // Through the script, a change that the agent makes to it applies at the head.
  if (script && plain === bare && !(recipe.flagsGoFirst && bare.includes('NODE_OPTIONS'))) {
    const through = (call: string): string =>
      recipe.flagsGoFirst ? `NODE_OPTIONS="${flags}" ${call.replace(/ --$/, '')}` : appended(call);
    const text = through(manager.runScript(script, flags !== ''));
    // Flags that the shell works out hold for one package's folder alone.
    const isOwn = isOutput || flags.includes('$(');
    return { text, isThroughScript: true, through: isOwn ? undefined : through, hasCoverageGate };
  }
  const text = recipe.flagsGoFirst
    ? plain.replace(/(?<=^|\s)(node|tsx)(\s+--test)?(?=\s|$)/, `$& ${flags}`)
    : appended(plain);
  return { text, isThroughScript: false, hasCoverageGate };
}
