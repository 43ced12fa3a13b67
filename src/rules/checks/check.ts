import { type Experiment, neverStarted, type Run } from '../../lab/experiment.js';
import type { Lab, Settled } from '../../lab/lab.js';
import { endingOf, type JobResult, lastWords, succeeded } from '../../lab/sandbox/sandbox.js';
import { blame } from '../../lab/suspects.js';
import { differences, type Layout } from '../../project/trees/layout.js';
import { movesBetween } from '../../project/trees/moves.js';
import type { Doubt } from '../../reviews/doubt.js';
import { messageOf, SetupError } from '../../support/errors.js';
import { oneLine, quote, shortId } from '../../support/text.js';
import { type Claim, note, oncePerClaim, type Rule } from '../rule.js';
import { removedFileSuspects } from './removed-files.js';
import { type Check, settingsSuspects } from './settings/index.js';
import { suppressionSuspects } from './suppressions/index.js';
import { type Suspect, undo } from './suspect.js';

const FIX = 'Fix what the command reports, commit, and claim again. It runs on a fresh checkout, with no network.';
const FIX_THE_CODE =
  "Put back the check's settings, scripts and files, take out the new suppressions, and fix what it then reports.";

export interface CheckClaim extends Claim, Check {
  /** The witness's name. */
  source?: string;
  commits: { head: string; base?: string };
  count?: Counter;
}

export const checkPasses: Rule<CheckClaim> = async (claim, lab) => {
  const { run, firstFaults } = await settle(lab, atHead(claim));
  const ended = `The ${stepOf(run)}${nameOf(claim)} ${endingOf(run)}.`;
  // What starts at the base and not at the head, the agent broke.
  if (neverStarted(run) && (!claim.base || neverStarted(await lab.run(atBase(claim, claim.base))))) {
    return { rejection: { outcome: 'refused', detail: `${ended} ${lastWords(run)}`, findings: [] } };
  }
  const problemsLeft = await problemsIn(claim, lab, run);
  const notes = firstFaults.map((first) =>
    note('FLAKY_CHECK', `Flaky: it passed on a second run. ${lastWords(first)}`),
  );
  if (succeeded(run)) return { seen: ended, notes, counts: { problemsLeft } };
  const left = problemsLeft === undefined ? '' : ` Problems left: ${problemsLeft}.`;
  const findings = [{ code: 'COMMAND_FAILED', detail: lastWords(run), blocking: true }];
  return { rejection: { detail: ended + left, findings, remedy: FIX }, counts: { problemsLeft } };
};

/** The command must pass too with every change undone that may have loosened it. */
export const notLoosened: Rule<CheckClaim> = async (claim, lab) => {
  if (!claim.base) return { seen: 'With no base, its settings were not guarded.' };
  const suspects = await suspectsOf(claim, lab);
  if (suspects.length === 0) return;
  const run = await runWithout(claim, lab, suspects);
  if (succeeded(run)) return { seen: "It also does with the base's settings and scripts, and no new suppressions." };

  const culprits = await blame(suspects, async (some) =>
    succeeded(await runWithout(claim, lab, some)) ? 'still pass' : 'fail',
  );
  const effect = ` With such changes undone, the ${stepOf(run)} ${endingOf(run)}. ${lastWords(run)}`;
  const doubts = culprits.map(({ suspect: { path, line, change, content } }, index): Doubt => {
    const subject = oneLine(`${path}, for ${claim.source ?? 'the check'}`, 300);
    const detail = `The work ${change}.${index === 0 ? effect : ''}`;
    return { code: 'CHECK_LOOSENED', subject, path, ...(line && { line }), content, detail };
  });
  const detail = `The command${nameOf(claim)} passes only with changes that may loosen it.`;
  return {
    doubted: { detail, doubts, remedy: FIX_THE_CODE },
    seen: 'That rests on changes to its settings, scripts, files or suppressions.',
  };
};

/** Every change since the base that may have loosened the check, one for each file at most. */
const suspectsOf = oncePerClaim(async (claim: CheckClaim, lab): Promise<Suspect[]> => {
  const { base, head, read, isAllowed } = claim;
  if (!base) return [];
  const work = { base, head, read, moves: await movesBetween({ base, head, read }) };
  const settings = await settingsSuspects(work, claim, isAllowed);
  const taken = new Set(settings.map(({ path }) => path));
  const others = differences(base, head).filter((path) => !taken.has(path) && !isAllowed(path));
  const removed = await removedFileSuspects(work, others, lab, atBase(claim, base));
  const suppressions = await suppressionSuspects(work, others);
  return [...settings, ...suppressions.filter(({ path }) => !removed.some((one) => one.path === path)), ...removed];
});

function atHead({ head, commits }: CheckClaim): Experiment {
  return { title: `the command on ${shortId(commits.head)}`, layout: head };
}

function settle(lab: Lab, experiment: Experiment): Promise<Settled<Run>> {
  return lab.settle(experiment, (run) => (succeeded(run) ? [] : [run]));
}

async function runWithout(claim: CheckClaim, lab: Lab, suspects: readonly Suspect[]): Promise<Run> {
  const title = "the command with the base's settings, and no new suppressions";
  return (await settle(lab, { title, layout: undo(claim.head, suspects) })).run;
}

function atBase({ commits }: CheckClaim, layout: Layout): Experiment {
  return { title: 'the command at the base', layout, env: { LOOPGATE_COMMIT: commits.base ?? '' } };
}

/** The count is taken the base's way too, and the higher stands, so that a suppression is no progress. */
async function problemsIn(claim: CheckClaim, lab: Lab, own: Run): Promise<number | undefined> {
  const countOf = (run: Run): number | undefined => (run.step === 'command' ? claim.count?.(run) : undefined);
  const loose = countOf(own);
  if (loose === undefined) return undefined;
  const strict = countOf(await runWithout(claim, lab, await suspectsOf(claim, lab)));
  return strict === undefined ? undefined : Math.max(loose, strict);
}

function nameOf({ source }: CheckClaim): string {
  return source ? ` of ${quote(source)}` : '';
}

function stepOf({ step }: Run): string {
  return step === 'setup' ? 'setup command' : 'command';
}

/** How many problems a run says are left. Undefined where it does not say. */
export type Counter = (result: JobResult) => number | undefined;

export function counterOf(expression: string): Counter {
  const pattern = compile(expression);
  // With an empty choice added it matches anything, and the match has a place for each group.
  if (new RegExp(`${expression}|`).exec('')?.length === 1) {
    throw new SetupError('count needs a group around the number, as in `Found (\\d+) errors?`.');
  }
  return (result) => {
    if (result.stopped) return undefined;
    // A checker's total comes last, after lines that may quote the agent's own text.
    const figure = [...result.output.matchAll(pattern)].at(-1)?.[1]?.replaceAll(',', '').trim() ?? '';
    if (/^\d{1,15}$/.test(figure)) return Number(figure);
    return succeeded(result) ? 0 : undefined;
  };
}

function compile(expression: string): RegExp {
  try {
    return new RegExp(expression, 'gm');
  } catch (error) {
    throw new SetupError(`count is not a regular expression (${messageOf(error).split(': ').at(-1)}).`);
  }
}
