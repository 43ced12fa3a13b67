import type { Decision } from '../../schemas/decision.js';
import { placeKeyOf } from '../reviews/weigh.js';
import type { GoalRecord } from './goal.js';

/**
 * What a new goal takes over from the goal that it continues. `replay` is that goal's work on the new base, and
 * `witnessed` is the decision that ended it, where there is one.
 */
export function inherited(
  earlier: GoalRecord,
  replay?: string,
  witnessed?: Decision,
): Pick<GoalRecord, 'rulings' | 'replay'> {
  const { rulings } = earlier;
  return { rulings, replay: replay ? { commit: replay, approvals: approvalsOf(earlier, witnessed) } : undefined };
}

/** Only approvals of the work as it stands, since a replay excuses a doubt without comparing the file's content. */
function approvalsOf({ replay, lastCommit }: GoalRecord, witnessed?: Decision): Record<string, string> {
  if (!witnessed) return replay && replay.commit === (lastCommit ?? replay.commit) ? replay.approvals : {};
  const approved = (witnessed.findings ?? []).flatMap((finding) =>
    finding.approved_by ? [[placeKeyOf(finding), finding.approved_by]] : [],
  );
  return Object.fromEntries(approved);
}
