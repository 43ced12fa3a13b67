import type { VNode } from 'preact';
import type { Goal } from '../../schemas/goal.js';
import type { Review } from '../../schemas/review.js';
import { counted } from '../lib/format.js';
import { useLive } from '../lib/live.js';
import { linkTo, type Route } from '../lib/route.js';
import { Alert } from '../parts/alert.js';
import type { Look } from '../parts/badge.js';
import { Empty, Section } from '../parts/layout.js';
import { PagedList } from '../parts/paged-list.js';
import { GoalLink, GoalName, Untrusted } from '../parts/text.js';

const TONES = { pending: 'warn', approved: 'good', rejected: 'bad', superseded: 'plain' } as const;
const FILTERS = [
  {
    name: 'status',
    label: 'Status',
    options: { pending: 'Pending', approved: 'Approved', rejected: 'Rejected', superseded: 'Superseded' },
  },
  { name: 'goal', label: 'Goal' },
];

export function reviewLook({ status, question }: Review): Look {
  const ofQuestion = { pending: 'pending', approved: 'answered', rejected: 'answered no', superseded: 'superseded' };
  return { tone: TONES[status], words: question === undefined ? status : ofQuestion[status] };
}

function doubtsText({ items }: Review): string {
  const places = items.flatMap(({ code, path }) => (code === 'HELD_OUT_FAILED' ? 'a held-out test' : (path ?? [])));
  return `${counted(items.length, 'doubt')}${places.length > 0 ? `: ${[...new Set(places)].join(', ')}` : ''}`;
}

export function ReviewRow({ review }: { review: Review }): VNode {
  const { id, goal, status, appeal = '', question, created_at } = review;
  const { tone, words } = reviewLook(review);
  // Read for its task, which never changes.
  const { data: pinned } = useLive<Goal>(`goals/${goal}`, {}, { immutable: true });
  const [kind, verb] = question === undefined ? ['Review', 'Review'] : ['Question', 'Answer'];
  const link = (
    <a class={status === 'pending' ? 'button primary' : 'button'} href={linkTo(`reviews/${id}`)}>
      {status === 'pending' ? verb : 'Read'}
      <span class="unseen"> {goal}</span>
    </a>
  );
  return (
    <Alert
      tone={tone}
      kind={status === 'pending' ? kind : words}
      about={pinned ? <GoalName goal={pinned} /> : <GoalLink id={goal} />}
      time={created_at}
      link={link}
    >
      <span class="claim">
        <Untrusted text={question ?? appeal} limit={200} />
      </span>
      {question === undefined && (
        <span class="muted line">
          <Untrusted text={doubtsText(review)} limit={160} />
        </span>
      )}
    </Alert>
  );
}

export function ReviewsView({ route }: { route: Route }): VNode {
  const empty = (
    <Empty title="No reviews yet">When an agent appeals a doubt or asks a question, it waits here for a person.</Empty>
  );
  return (
    <Section top title="Reviews" aside={<span class="muted">Newest first</span>}>
      <PagedList<Review> route={route} source="reviews" fixed={{ limit: 25 }} filters={FILTERS} empty={empty}>
        {(reviews) => (
          <ul class="card rows">
            {reviews.map((review) => (
              <ReviewRow key={review.id} review={review} />
            ))}
          </ul>
        )}
      </PagedList>
    </Section>
  );
}
