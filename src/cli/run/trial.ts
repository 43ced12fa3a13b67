import type { Decision } from '../../../schemas/decision.js';
import type { Criterion } from '../../../schemas/turn.js';
import type { LoopgateClient } from '../../client/client.js';
import { SetupError } from '../../support/errors.js';
import { shortId } from '../../support/text.js';
import { formatCriteria, formatCriterion, kindOf } from '../criterion.js';
import type { Printer } from '../output.js';

export interface Trial {
  repo: string;
  base: string;
  criteria: readonly Criterion[];
  /** The agent claims done with a word of its own. */
  promised: boolean;
  /** The goal is pinned already, so the work may have begun. */
  resumed: boolean;
  hasTests(): Promise<boolean>;
}

/** Tries the criteria on the base, so that a night is not spent on a gate that cannot look or that lets all through. */
export async function tryOnBase(client: LoopgateClient, trial: Trial, out: Printer): Promise<void> {
  const { repo, base, criteria, promised, resumed } = trial;
  let met = 0;
  for (const criterion of criteria) {
    const kind = kindOf(criterion);
    if (kind === 'metric') throw new SetupError('metric is never witnessed, so the agent was not started.');
    // The audit is about what comes after the base. Other kinds look beyond the commit, where work may have landed.
    if (kind === 'commit-audit' || (resumed && kind !== 'tests-pass')) continue;
    const tried = kind === 'red-green' ? { kind: 'tests-pass' } : criterion;
    const turn = { claimed_done: true, repo, criterion: tried, head_ref: base };
    const decision = await client.adjudicate(turn, { onWait: out.progress() });
    out.verdict(decision, `On the base, ${formatCriterion(tried)} is `);
    if (decision.verdict === 'WITNESSED' && tried === criterion) met += 1;
    if (decision.verdict !== 'REFUSED' || decision.retryable || resumed) continue;
    const refusal = `The gate cannot judge ${formatCriterion(criterion)} here, so the agent was not started.`;
    if (!neverStarted(decision)) throw new SetupError(refusal);
    if (await trial.hasTests()) {
      throw new SetupError(`${refusal} If the task is to get the tests running, pin it with \`loopgate goal create\`.`);
    }
    out.line('The base has no tests yet, so the agent will have to add them and their runner.');
  }
  if (met < criteria.length) return;
  const vacuous = `The base ${shortId(base)} already meets ${formatCriteria(criteria)}, so any change at all would pass.`;
  if (!promised) {
    throw new SetupError(
      `${vacuous}\n  Use --criterion red-green, which asks for a test that fails without the work,\n` +
        '  or add --promise DONE, so that the agent says when it has finished and the gate checks that nothing broke.',
    );
  }
  out.line(`${vacuous} The gate will show only that nothing broke.`);
}

function neverStarted({ findings = [] }: Decision): boolean {
  return findings.some(({ code }) => code === 'RUNNER_NOT_STARTED' || code === 'SETUP_FAILED');
}
