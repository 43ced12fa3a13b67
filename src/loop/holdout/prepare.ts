import type { GoalSpec } from '../../../schemas/goal.js';
import type { Holdout, HoldoutFeedback } from '../../../schemas/holdout.js';
import { notifyOfEnding } from '../ending.js';
import type { Session } from '../session.js';
import { type Examination, examine } from './examiner.js';
import { requireUsable } from './trial.js';

/** A new goal's held-out tests, tried on its base: those given, or else the examiner's, or none. */
export async function holdoutFor(
  session: Session,
  { holdout, feedback, ...examination }: Examination & { holdout?: Holdout; feedback?: HoldoutFeedback },
): Promise<Pick<GoalSpec, 'holdout' | 'holdout_feedback'>> {
  const { examiner, holdoutFeedback = feedback } = session.options;
  if (holdout) {
    await requireUsable(
      session.patientClient,
      { repo: examination.repo, base: examination.base, holdout },
      session.emit,
    );
    return { holdout, holdout_feedback: holdoutFeedback };
  }
  if (!examiner) return {};
  const written = await examine(session, examiner, examination).catch(async (error: unknown) => {
    if (!session.signal.aborted) await notifyOfEnding(session, { reason: 'examiner_failed' }, {});
    throw error;
  });
  return { holdout: written, holdout_feedback: holdoutFeedback ?? 'names' };
}
