import { IdParams, PageOf } from '../schemas/common.js';
import { Review, ReviewQuery, Ruling } from '../schemas/review.js';
import { listReviews, readReview } from '../src/service/reviews/read.js';
import { ruleOnReview } from '../src/service/reviews/rule.js';
import type { Routes } from './route.js';

const oneReview = { params: IdParams, response: { 200: Review } };

export const reviewRoutes: Routes = async (app, { context }) => {
  app.get(
    '/reviews',
    {
      config: { access: 'everyone' },
      schema: { summary: 'List reviews, newest first', querystring: ReviewQuery, response: { 200: PageOf(Review) } },
    },
    ({ caller, query }) => listReviews(context, caller, query),
  );

  app.get(
    '/reviews/:id',
    { config: { access: 'everyone' }, schema: { summary: 'Read a review, with its diffs', ...oneReview } },
    ({ caller, params }) => readReview(context, caller, params.id),
  );

  app.post(
    '/reviews/:id/ruling',
    {
      config: { access: 'operator' },
      schema: { summary: 'Approve or reject an appeal, or answer a question', ...oneReview, body: Ruling },
    },
    ({ caller, params, body }) => ruleOnReview(context, caller, params.id, body),
  );
};
