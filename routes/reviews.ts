import { IdParams, PageOf } from '../schemas/common.js';
import { Review, ReviewQuery, Ruling } from '../schemas/review.js';
import { listReviews, readReview, ruleOnReview } from '../src/service/reviews.js';
import { type Routes, route } from './route.js';

export const reviewRoutes: Routes = async (app, { context }) => {
  app.get(
    '/reviews',
    route('everyone', 'List reviews, newest first', PageOf(Review), { querystring: ReviewQuery }),
    ({ caller, query }) => listReviews(context, caller, query),
  );

  app.get(
    '/reviews/:id',
    route('everyone', 'Read a review, with its diffs', Review, { params: IdParams }),
    ({ caller, params }) => readReview(context, caller, params.id),
  );

  app.post(
    '/reviews/:id/ruling',
    route('keyholder', 'Approve or reject an appeal, or answer a question', Review, { params: IdParams, body: Ruling }),
    ({ caller, params, body }) => ruleOnReview(context, caller, params.id, body),
  );
};
