import type { VNode } from 'preact';
import type { Decision } from '../../schemas/decision.js';
import { write } from '../lib/api.js';
import { Action, OperatorOnly } from './action.js';
import { Badge } from './badge.js';

export function TruthBadge({ decision: { truth, verdict, retryable } }: { decision: Decision }): VNode | null {
  if (truth === undefined) return null;
  const judged = verdict !== 'REFUSED' && !retryable;
  const wrong = judged && truth !== (verdict === 'WITNESSED');
  return (
    <Badge tone={wrong ? 'warn' : 'plain'}>
      Labelled {truth ? 'done' : 'not done'}
      {wrong && ': the gate was wrong'}
    </Badge>
  );
}

export function TruthControl({ decision }: { decision: Decision }): VNode | null {
  if (!decision.claimed_done || decision.waiting) return null;
  const path = `decisions/${decision.id}/truth`;
  const label = (truth: boolean) => async (): Promise<string> => {
    await write('PUT', path, { truth });
    return `Labelled the work as ${truth ? 'done' : 'not done'}.`;
  };
  async function remove(): Promise<string> {
    await write('DELETE', path);
    return 'Removed the label.';
  }
  return (
    <OperatorOnly>
      <fieldset class="truth">
        <legend>Was it really done?</legend>
        <Action run={label(true)} pressed={decision.truth === true}>
          Done
        </Action>
        <Action run={label(false)} pressed={decision.truth === false}>
          Not done
        </Action>
        {decision.truth !== undefined && <Action run={remove}>Remove label</Action>}
      </fieldset>
    </OperatorOnly>
  );
}
