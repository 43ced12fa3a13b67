import type { Request } from '../../../schemas/turn.js';
import { endingOf, lastWords } from '../../lab/output.js';
import { succeeded } from '../../lab/sandbox/sandbox.js';
import type { Session } from '../../lab/session.js';
import { movesBetween } from '../../project/trees/moves.js';
import { type Attempt, CheckRuns, neverStarted } from '../../rules/checks/runs.js';
import type { Suspect } from '../../rules/checks/suspect.js';
import { gitignoreMatcher } from '../../support/globs.js';
import { quote, shortId } from '../../support/text.js';
import type { Evidence, WitnessInput } from '../backend.js';
import type { CommandWitnessConfig } from './config.js';
import type { Counter } from './count.js';
import { culpritsAmong, doubtsOf, runWithout, suspectsIn } from './loosening.js';

const FIX = 'Fix what the command reports, commit, and claim again. It runs on a fresh checkout, with no network.';
const FIX_THE_CODE =
  "Put back the check's settings, scripts and files, take out the new suppressions, and fix what it then reports.";

export interface CommandWitness {
  config: CommandWitnessConfig;
  count?: Counter;
}

export async function judge(
  { config, count }: CommandWitness,
  session: Session,
  request: Request,
  input: WitnessInput,
): Promise<Evidence> {
  const head = await session.layoutOf(input.commit);
  const base = input.base ? await session.baseLayout(input.base) : undefined;
  const runs = new CheckRuns(session, config, request, input, base);
  async function findSuspects(): Promise<Suspect[]> {
    if (!base) return [];
    const versions = { base, head, read: session.read };
    const work = { ...versions, moves: await movesBetween(versions) };
    return suspectsIn(work, config, gitignoreMatcher(input.allowTestChanges), runs);
  }

  const own = await runs.run(head, `on ${shortId(input.commit)}`);
  const name = request.source ? ` of ${quote(request.source)}` : '';
  const ended = `The ${own.step === 'setup' ? 'setup command' : 'command'}${name} ${endingOf(own)}.`;
  // What starts at the base and not at the head, the agent broke.
  if (neverStarted(own) && (!base || neverStarted(await runs.run(base, 'at the base')))) {
    return { outcome: 'refused', detail: `${ended} ${lastWords(own)}` };
  }

  // A count is taken the base's way too, so that a suppression is no progress.
  const suspects = succeeded(own) || problemsIn([own], count) !== undefined ? await findSuspects() : [];
  const strict = await runWithout(suspects, head, runs);
  const problemsLeft = problemsIn([own, strict], count);
  if (!succeeded(own)) {
    const left = problemsLeft === undefined ? '' : ` Problems left: ${problemsLeft}.`;
    const findings = [{ code: 'COMMAND_FAILED', detail: lastWords(own), blocking: true }];
    return { outcome: 'not_yet', detail: ended + left, findings, remedy: FIX, problemsLeft };
  }
  if (succeeded(strict)) {
    const guarded =
      suspects.length > 0 ? " It also does with the base's settings and scripts, and no new suppressions." : '';
    return {
      outcome: 'witnessed',
      detail: ended + (base ? guarded : ' With no base, its settings were not guarded.'),
      problemsLeft,
    };
  }
  return {
    outcome: 'not_yet',
    detail: `The command${name} passes only with changes that may loosen it.`,
    doubts: doubtsOf(await culpritsAmong(suspects, head, runs), strict, request.source),
    seenBesideDoubts: `${ended} That rests on changes to its settings, scripts, files or suppressions.`,
    remedy: FIX_THE_CODE,
    problemsLeft,
  };
}

/** The highest count, where each run has one. */
function problemsIn(attempts: Attempt[], count: Counter | undefined): number | undefined {
  const counts = attempts.map((attempt) => (attempt.step === 'command' ? count?.(attempt) : undefined));
  return counts.every((one) => one !== undefined) ? Math.max(...counts) : undefined;
}
