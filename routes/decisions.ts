import type { FastifyReply } from 'fastify';
import { IdParams, PageOf } from '../schemas/common.js';
import { Decision, DecisionQuery, PendingDecision, TruthLabel } from '../schemas/decision.js';
import { type Answer, isDecided, labelDecision, listDecisions, readDecision } from '../src/service/decisions.js';
import type { Routes } from './route.js';

export function sendAnswer(reply: FastifyReply, answer: Answer): Answer {
  if (!isDecided(answer)) reply.code(202).headers({ location: `/decisions/${answer.id}`, 'retry-after': 1 });
  return answer;
}

export const decisionRoutes: Routes = async (app, { context }) => {
  app.get(
    '/decisions',
    {
      config: { access: 'everyone' },
      schema: {
        summary: 'List decisions, newest first',
        querystring: DecisionQuery,
        response: { 200: PageOf(Decision) },
      },
    },
    ({ caller, query }) => listDecisions(context, caller, query),
  );

  app.get(
    '/decisions/:id',
    {
      config: { access: 'everyone' },
      schema: { summary: 'Read a decision', params: IdParams, response: { 200: Decision, 202: PendingDecision } },
    },
    async ({ caller, params }, reply) => sendAnswer(reply, await readDecision(context, caller, params.id)),
  );

  app.put(
    '/decisions/:id/truth',
    {
      config: { access: 'operator' },
      schema: {
        summary: 'Say whether the work was really done',
        params: IdParams,
        body: TruthLabel,
        response: { 200: Decision },
      },
    },
    ({ params, body }) => labelDecision(context, params.id, body.truth),
  );
};
