import type { VNode } from 'preact';
import type { Review } from '../../schemas/review.js';
import { counted } from '../lib/format.js';
import { useLive } from '../lib/live.js';
import { linkTo } from '../lib/route.js';
import { Badge } from '../parts/badge.js';
import { WhatChanged } from '../parts/changes.js';
import { Facts, Loaded, Section } from '../parts/layout.js';
import { Commit, GoalLink, Untrusted, When } from '../parts/text.js';
import { Doubts } from './doubts.js';
import { reviewLook } from './list.js';
import { RulingPanel } from './ruling.js';

// The answer holds diffs, and a ruling on a review that has ended is refused in any case.
const REFRESH_MS = 15_000;

function Request({ review }: { review: Review }): VNode {
  const { task, appeal, question, goal, repo, commit, created_at, decision } = review;
  return (
    <div class="card padded request">
      <Facts
        of={{
          Task: task && <Untrusted text={task} />,
          "The agent's reason": appeal && <Untrusted text={appeal} limit={1200} />,
          'The agent asks': question && <Untrusted text={question} limit={1200} />,
        }}
      />
      <p class="meta">
        <GoalLink id={goal} />
        <span>{repo}</span>
        {commit && <Commit id={commit} />}
        <When time={created_at} />
        <a href={linkTo(`decisions/${decision}`)}>The whole decision</a>
      </p>
    </div>
  );
}

function WholeReview({ review }: { review: Review }): VNode {
  const { tone, words } = reviewLook(review);
  const isQuestion = review.question !== undefined;
  return (
    <>
      <Section top title={isQuestion ? 'Question' : 'Review'} badge={<Badge tone={tone}>{words}</Badge>}>
        <Request review={review} />
      </Section>
      {review.items.length > 0 && (
        <Section title={counted(review.items.length, 'doubt')}>
          <Doubts items={review.items} />
        </Section>
      )}
      {review.commit && (
        <Section title="All that changed">
          <div class="card padded">
            <WhatChanged decision={review.decision} />
          </div>
        </Section>
      )}
      <Section title={isQuestion ? 'Answer' : 'Ruling'}>
        <RulingPanel review={review} />
      </Section>
    </>
  );
}

export function ReviewView({ id }: { id: string }): VNode {
  const live = useLive<Review>(`reviews/${id}`, {}, { everyMs: REFRESH_MS });
  return <Loaded live={live}>{(review) => <WholeReview review={review} />}</Loaded>;
}
