import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { Goal } from '../../schemas/goal.js';
import type { Review } from '../../schemas/review.js';
import { LastReason } from '../goals/last-reason.js';
import { GoalBadge } from '../goals/row.js';
import { write } from '../lib/api.js';
import { useLive } from '../lib/live.js';
import { linkTo } from '../lib/route.js';
import { useSession } from '../lib/session.js';
import { Action } from '../parts/action.js';
import { Facts } from '../parts/layout.js';
import { GoalLink, Untrusted, When } from '../parts/text.js';

const LONGEST_NOTE = 4000;

function RulingForm({ review }: { review: Review }): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const isQuestion = review.question !== undefined;

  const rule = (approve: boolean, done: string) => async (): Promise<string> => {
    const note = field.current?.value.trim() || undefined;
    if (isQuestion && approve && !note) throw new Error('Write the answer first.');
    // Not `maxlength`, which cuts a paste short in silence.
    if (note && note.length > LONGEST_NOTE) throw new Error(`A note may have ${LONGEST_NOTE} characters at most.`);
    await write('POST', `reviews/${review.id}/ruling`, { approve, note });
    return done;
  };

  return (
    <div class="card padded ruling">
      <label class="field">
        {isQuestion ? 'Your answer' : 'Note for the agent (optional)'}
        <textarea ref={field} rows={3} />
      </label>
      <div class="actions">
        <Action primary run={rule(true, isQuestion ? 'Sent the answer.' : 'Approved. The work is judged again.')}>
          {isQuestion ? 'Send answer' : 'Approve'}
        </Action>
        <Action run={rule(false, isQuestion ? 'Said no.' : 'Rejected.')}>{isQuestion ? 'Say no' : 'Reject'}</Action>
      </div>
      {!isQuestion && (
        <p class="muted">
          Approving covers these doubts as they stand, and nothing else. Rejecting tells the agent to undo them, and it
          cannot appeal the same work again.
        </p>
      )}
    </div>
  );
}

function endingOf({ status, question, ruled_by = 'an operator' }: Review): string {
  if (status === 'superseded') return 'No ruling is needed: the work moved on, or the goal was cancelled.';
  if (question !== undefined) return `${status === 'approved' ? 'Answered' : 'Answered with a no'} by ${ruled_by}.`;
  return `${status === 'approved' ? 'Approved' : 'Rejected'} by ${ruled_by}.`;
}

function GoalNow({ goal, review }: { goal: Goal; review: Review }): VNode {
  if (goal.pending_decision) return <>Its work is being judged.</>;
  if (goal.review && goal.review.id !== review.id) {
    return <a href={linkTo(`reviews/${goal.review.id}`)}>Open its newer review</a>;
  }
  if (review.next_decision) return <LastReason goal={goal} />;
  return (
    <>{goal.status === 'open' && 'The agent goes on at its next turn. If its loop has stopped, start it again.'}</>
  );
}

function Outcome({ review }: { review: Review }): VNode {
  const { data: goal } = useLive<Goal>(`goals/${review.goal}`);
  const goalNow = goal && (
    <>
      <GoalLink id={goal.id} /> <GoalBadge goal={goal} />
      <p>
        <GoalNow goal={goal} review={review} />
      </p>
    </>
  );
  return (
    <div class="card padded">
      <p>
        <span class="strong">{endingOf(review)}</span>{' '}
        <span class="muted">{review.ended_at && <When time={review.ended_at} />}</span>
      </p>
      {review.note && <Facts of={{ Note: <Untrusted text={review.note} /> }} />}
      <Facts of={{ 'The goal now': goalNow }} />
    </div>
  );
}

export function RulingPanel({ review }: { review: Review }): VNode {
  const { role } = useSession();
  if (review.status !== 'pending') return <Outcome review={review} />;
  if (role === 'operator') return <RulingForm review={review} />;
  return <p class="card padded muted">Only an operator can rule. Sign out, and sign in with an operator's token.</p>;
}
