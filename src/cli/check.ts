import type { Decision, Verdict } from '../../schemas/decision.js';
import type { Criterion } from '../../schemas/turn.js';
import { Checkout } from '../client/checkout.js';
import { describeUncommitted, judgeWork } from '../client/judge-checkout.js';
import { SetupError } from '../support/errors.js';
import { shortId } from '../support/text.js';
import { repoOf, withService } from './connect.js';
import { setting } from './environment.js';
import { EXIT_ERROR } from './failure.js';
import { indent, Printer } from './output.js';

export interface CheckOptions {
  goal?: string;
  criterion?: Criterion[];
  base?: string;
  lane?: string;
  claim?: string;
  snapshot?: boolean;
  wait?: number;
  config?: string;
  repo?: string;
  json?: boolean;
}

const EXIT_CODES: Record<Verdict, number> = { WITNESSED: 0, NOT_YET: 1, REFUSED: EXIT_ERROR };

export async function check(options: CheckOptions): Promise<number> {
  const [criterion, ...others] = options.criterion ?? [];
  if (others.length > 0) throw new SetupError('check takes one --criterion. For several, pin them as a goal.');
  if (options.base?.trim() === '') throw new SetupError('--base is blank. Is a variable unset?');
  const goalId = options.goal ?? (criterion || options.base ? undefined : setting('LOOPGATE_GOAL'));
  const checkout = await Checkout.open(process.cwd());

  const decision = await withService(options, async (connection) => {
    const client = connection.client({ waitSeconds: options.wait });
    const goal = goalId === undefined ? undefined : await client.getGoal(goalId);
    const repo = options.repo ?? goal?.repo ?? (await repoOf(connection, checkout));
    const { claim, lane, base, snapshot } = options;
    const turn = { claimed_done: true, claim, criterion, repo, base_ref: base, goal: goalId, lane };
    const onWait = new Printer(process.stderr).progress();
    return judgeWork(client, checkout, turn, { goal, snapshot, snapshotSubject: claim, onWait });
  });

  const out = new Printer();
  if (options.json) out.json(decision);
  else printDecision(out, decision);
  const unjudged = decision.verdict === 'WITNESSED' && !options.snapshot && (await describeUncommitted(checkout));
  if (unjudged) new Printer(process.stderr).line(`Not judged: ${unjudged}. --snapshot would include them.`);
  return EXIT_CODES[decision.verdict] ?? EXIT_ERROR;
}

function printDecision(out: Printer, decision: Decision): void {
  const { commit, witness, goal, lane, feedback, findings = [] } = decision;
  out.verdict(decision);
  const facts = [
    commit && `commit ${shortId(commit)}`,
    witness && `evidence: ${witness}`,
    goal && `goal ${goal.id} is ${goal.status} after turn ${goal.turns} of ${goal.max_turns}`,
    lane && `no-progress streak ${lane.no_progress_streak}`,
    decision.retryable && 'asking again later may change this',
  ].filter(Boolean);
  if (facts.length > 0) out.line(indent(facts.join('; ')));
  // The feedback lists the blockers.
  out.findings({ ...decision, findings: findings.filter(({ blocking }) => !blocking) });
  if (feedback && decision.verdict !== 'WITNESSED') out.line(`\n${feedback}`);
}
