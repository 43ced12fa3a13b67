import type { Decision } from '../../schemas/decision.js';
import type { Criterion } from '../../schemas/turn.js';
import { digest } from '../support/digest.js';
import { SetupError } from '../support/errors.js';
import type { Checkout } from './checkout.js';
import type { LoopgateClient } from './client.js';
import { type CheckoutOptions, type CheckoutTurn, judgeWork } from './judge-checkout.js';

/** Judges a checkout by several criteria with no goal. A lane counts one cycle: that of the criterion that decides. */
export async function judgeEach(
  client: LoopgateClient,
  checkout: Checkout,
  { lane, ...turn }: CheckoutTurn,
  criteria: readonly Criterion[],
  options: CheckoutOptions,
): Promise<Decision> {
  const judge = (criterion?: Criterion, onLane?: string): Promise<Decision> =>
    judgeWork(client, checkout, { ...turn, criterion, lane: onLane }, options);
  const decisions: Decision[] = [];
  for (const [at, criterion] of criteria.entries()) {
    const willDecide = at === criteria.length - 1 && decisions.every(({ verdict }) => verdict === 'WITNESSED');
    decisions.push(await judge(criterion, willDecide ? lane : undefined));
  }
  if (lane && !decisions.some((decision) => decision.lane)) {
    const at = decisions.indexOf(decidingOne(decisions));
    decisions[at] = await judge(criteria[at], lane);
  }
  const heads = new Set(decisions.flatMap(({ commit }, at) => (commit && !criteria[at]?.ref ? commit : [])));
  if (heads.size > 1) throw new SetupError('The checkout changed while it was being judged. Ask again.');
  return combine(decisions);
}

/** As for a goal: what surely blocks outranks a refusal, and a refusal outranks what may pass later. */
function decidingOne(decisions: readonly Decision[]): Decision {
  const rank = ({ verdict, retryable }: Decision): number =>
    verdict === 'WITNESSED' ? 0 : (retryable ? 1 : 3) + (verdict === 'NOT_YET' ? 1 : 0);
  return decisions.reduce((worst, one) => (rank(one) > rank(worst) || rank(worst) === 0 ? one : worst));
}

/** The deciding decision, with each criterion's result, and the findings and feedback of all. */
export function combine(decisions: readonly Decision[]): Decision {
  const deciding = decidingOne(decisions);
  if (decisions.length === 1) return deciding;
  const alike = decisions.filter(({ verdict }) => verdict === deciding.verdict);
  const unmet = decisions.filter(({ verdict }) => verdict !== 'WITNESSED');
  const findings = new Map(decisions.flatMap((one) => one.findings ?? []).map((one) => [digest(one), one]));
  const paragraphs = new Set(unmet.flatMap(({ feedback }) => feedback?.split('\n\n') ?? []));
  return {
    ...deciding,
    lane: decisions.find(({ lane }) => lane)?.lane,
    summary: [...new Set(alike.flatMap(({ summary }) => summary ?? []))].join(' ') || undefined,
    criteria: decisions.map(({ verdict, reason, summary, request, witness }) => ({
      verdict,
      reason,
      summary,
      request,
      witness,
    })),
    findings: [...findings.values()],
    feedback: [...paragraphs].join('\n\n') || undefined,
  };
}
