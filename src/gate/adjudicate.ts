import type { Adjudication } from '../../schemas/decision.js';
import type { Turn } from '../../schemas/turn.js';
import { type Assessment, assess, type GateOptions, refusal, type Witness } from './assess.js';
import { feedbackOn } from './feedback.js';
import { faultInCriteria, turnPerCriterion } from './request.js';

/** The gate. It never throws: a witness that throws, hangs or answers nonsense is `REFUSED`. */
export async function adjudicate(turn: Turn, witness?: Witness, options?: GateOptions): Promise<Adjudication> {
  const fault = faultInCriteria(turn);
  if (fault) return combineAssessments([refusal(fault)]);
  const assessments: Assessment[] = [];
  for (const one of turnPerCriterion(turn)) assessments.push(await assess(one, witness, options));
  return combineAssessments(assessments);
}

// Work that the agent can do comes first, then what needs a person, then what only needs time.
// An appeal comes last, since it is heard only when nothing else is left.
function urgency({ result, retryable, isAppealed }: Assessment): number {
  if (result.verdict === 'WITNESSED') return 0;
  if (isAppealed) return 1;
  if (retryable) return result.verdict === 'REFUSED' ? 3 : 2;
  return result.verdict === 'REFUSED' ? 4 : 5;
}

/** One answer on all of the criteria. It is `WITNESSED` only where each of them is. `closing` ends the feedback. */
export function combineAssessments(assessments: readonly Assessment[], closing?: string): Adjudication {
  const ranked = assessments.toSorted((a, b) => urgency(b) - urgency(a));
  const [deciding] = ranked;
  if (!deciding) throw new RangeError('An adjudication needs at least one criterion.');
  const findings = ranked.flatMap((assessment) => assessment.findings);
  const unmet = ranked.filter(({ result }) => result.verdict !== 'WITNESSED');
  return {
    ...deciding.result,
    ...(findings.length > 0 && { findings }),
    ...(unmet.length > 0 && { feedback: feedbackOn(unmet, closing) }),
    ...(deciding.retryable && { retryable: true }),
  };
}
