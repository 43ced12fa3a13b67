import { Type } from '@sinclair/typebox';
import type { FastifyReply } from 'fastify';
import { Changes, ChangesQuery } from '../schemas/changes.js';
import { IdParams, PageOf } from '../schemas/common.js';
import { Decision, DecisionQuery, PendingDecision, TruthLabel } from '../schemas/decision.js';
import { readChanges } from '../src/service/changes/read.js';
import { type Answer, awaitDecision, isDecided, labelDecision, listDecisions } from '../src/service/decisions.js';
import { type Routes, route } from './route.js';

const WaitHeaders = Type.Object({
  prefer: Type.Optional(
    Type.String({ description: '`wait=5`: give the turn that many seconds, at most 10, to be decided.' }),
  ),
});

export function sendAnswer(reply: FastifyReply, answer: Answer): Answer {
  if (!isDecided(answer)) reply.code(202).headers({ location: `/decisions/${answer.id}`, 'retry-after': 1 });
  return answer;
}

export const decisionRoutes: Routes = async (app, { context, traffic }) => {
  app.get(
    '/decisions',
    route('everyone', 'List decisions, newest first', PageOf(Decision), { querystring: DecisionQuery }),
    ({ caller, query }) => listDecisions(context, caller, query),
  );

  app.get(
    '/decisions/:id',
    route('everyone', 'Read a decision', Decision, {
      params: IdParams,
      headers: WaitHeaders,
      response: { 202: PendingDecision },
    }),
    async ({ caller, params, headers }, reply) => {
      const seconds = Number(/\bwait=(\d+)/i.exec(headers.prefer ?? '')?.[1] ?? 0);
      return sendAnswer(reply, await awaitDecision(context, caller, params.id, seconds));
    },
  );

  app.get(
    '/decisions/:id/changes',
    route('everyone', 'Read the commits, files and diffs that a decision judged', Changes, {
      params: IdParams,
      querystring: ChangesQuery,
    }),
    ({ caller, params, query }, reply) => readChanges(context, caller, params.id, query, traffic.cancellation(reply)),
  );

  app.put(
    '/decisions/:id/truth',
    route('operator', 'Say whether the work was really done', Decision, { params: IdParams, body: TruthLabel }),
    ({ params, body }) => labelDecision(context, params.id, body.truth),
  );

  app.delete(
    '/decisions/:id/truth',
    route('operator', 'Remove a truth label', Decision, { params: IdParams }),
    ({ params }) => labelDecision(context, params.id, undefined),
  );
};
