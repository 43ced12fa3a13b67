// Prints the latest goal of the repository that it is started in, with its decisions and reviews.
import { withService } from '#src/cli/connect.js';

await withService({}, async ({ client }) => {
  const [goal] = (await client.listGoals({ limit: 1 })).items;
  const decisions = (await client.listDecisions({ goal: goal?.id })).items.reverse();
  const reviews = (await client.listReviews({ goal: goal?.id })).items.reverse();
  console.log(JSON.stringify({ goal, decisions, reviews }));
});
