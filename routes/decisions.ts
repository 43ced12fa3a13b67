import { Type } from '@sinclair/typebox';
import type { FastifyReply } from 'fastify';
import { Changes, ChangesQuery } from '../schemas/changes.js';
import { IdParams, PageOf } from '../schemas/common.js';
import { Decision, DecisionQuery, PendingDecision, TruthLabel } from '../schemas/decision.js';
import { readChanges } from '../src/service/changes/read.js';
import { type Answer, awaitDecision, isDecided, labelDecision, listDecisions } from '../src/service/decisions.js';
import type { Routes } from './route.js';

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
      schema: {
        summary: 'Read a decision',
        params: IdParams,
        headers: WaitHeaders,
        response: { 200: Decision, 202: PendingDecision },
      },
    },
    async ({ caller, params, headers }, reply) => {
      const seconds = Number(/\bwait=(\d+)/i.exec(headers.prefer ?? '')?.[1] ?? 0);
      return sendAnswer(reply, await awaitDecision(context, caller, params.id, seconds));
    },
  );

  app.get(
    '/decisions/:id/changes',
    {
      config: { access: 'everyone' },
      schema: {
        summary: 'Read the commits, files and diffs that a decision judged',
        params: IdParams,
        querystring: ChangesQuery,
        response: { 200: Changes },
      },
    },
    ({ caller, params, query }, reply) => readChanges(context, caller, params.id, query, traffic.cancellation(reply)),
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

  app.delete(
    '/decisions/:id/truth',
    {
      config: { access: 'operator' },
      schema: { summary: 'Remove a truth label', params: IdParams, response: { 200: Decision } },
    },
    ({ params }) => labelDecision(context, params.id, undefined),
  );
};
