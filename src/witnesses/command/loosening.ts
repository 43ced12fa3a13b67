import { endingOf, lastWords } from '../../lab/output.js';
import { succeeded } from '../../lab/sandbox/sandbox.js';
import { differences, type Layout, type PathTest } from '../../project/trees/layout.js';
import type { Doubt } from '../../reviews/doubt.js';
import { removedFileSuspects } from '../../rules/checks/removed-files.js';
import type { Attempt, CheckRuns } from '../../rules/checks/runs.js';
import { type Check, settingsSuspects } from '../../rules/checks/settings/index.js';
import { suppressionSuspects } from '../../rules/checks/suppressions/index.js';
import { type Suspect, undo, type Work } from '../../rules/checks/suspect.js';
import { digest } from '../../support/digest.js';
import { counted, oneLine } from '../../support/text.js';

const CODE = 'CHECK_LOOSENED';
// Each costs a run.
const MAX_TRIED_ALONE = 6;
const MAX_DOUBTS = 25;

/** Every change since the base that may have loosened the check, one for each file at most. */
export async function suspectsIn(work: Work, check: Check, isAllowed: PathTest, runs: CheckRuns): Promise<Suspect[]> {
  const settings = await settingsSuspects(work, check, isAllowed);
  const taken = new Set(settings.map(({ path }) => path));
  const others = differences(work.base, work.head).filter((path) => !taken.has(path) && !isAllowed(path));
  const removed = await removedFileSuspects(work, others, runs);
  const suppressions = await suppressionSuspects(work, others);
  return [...settings, ...suppressions.filter(({ path }) => !removed.some((one) => one.path === path)), ...removed];
}

export function runWithout(suspects: readonly Suspect[], head: Layout, runs: CheckRuns): Promise<Attempt> {
  return runs.run(undo(head, suspects), "with the base's settings, and no new suppressions");
}

/** Of suspects without which the check fails, those to blame. Where that cannot be told, all are. */
export async function culpritsAmong(suspects: Suspect[], head: Layout, runs: CheckRuns): Promise<Suspect[]> {
  if (suspects.length > MAX_TRIED_ALONE) return suspects;
  const alone = await Promise.all(suspects.map((suspect) => runWithout([suspect], head, runs)));
  const innocent = suspects.filter((_, index) => succeeded(alone[index] as Attempt));
  // Two changes can each hide the same problem, so that neither is needed while the other stands.
  const areAllInnocent = succeeded(await runWithout(innocent, head, runs));
  return areAllInnocent ? suspects.filter((suspect) => !innocent.includes(suspect)) : suspects;
}

export function doubtsOf(culprits: readonly Suspect[], strict: Attempt, source = 'the check'): Doubt[] {
  const ending = `the ${strict.step === 'setup' ? 'setup command' : 'command'} ${endingOf(strict)}`;
  const doubts = culprits.slice(0, MAX_DOUBTS).map(({ path, line, change, content }, index): Doubt => {
    const seen = index === 0 ? ` With such changes undone, ${ending}. ${lastWords(strict)}` : '';
    const subject = oneLine(`${path}, for ${source}`, 300);
    return { code: CODE, subject, path, ...(line && { line }), content, detail: `The work ${change}.${seen}` };
  });
  const rest = culprits.slice(MAX_DOUBTS);
  if (rest.length === 0) return doubts;
  const content = digest(rest.map((one) => [one.path, one.content]));
  const alsoPaths = rest.map(({ path }) => path);
  return [
    ...doubts,
    { code: CODE, subject: source, content, alsoPaths, detail: `And ${counted(rest.length, 'other file')}.` },
  ];
}
