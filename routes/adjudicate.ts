import { Type } from '@sinclair/typebox';
import { IdempotencyHeaders } from '../schemas/common.js';
import { Decision, PendingDecision } from '../schemas/decision.js';
import { Turn } from '../schemas/turn.js';
import { submitTurn } from '../src/service/turn/submit.js';
import { sendAnswer } from './decisions.js';
import { type Routes, route } from './route.js';

const Headers = Type.Object({
  ...IdempotencyHeaders.properties,
  prefer: Type.Optional(Type.String({ description: '`respond-async`: answer 202 rather than wait for a test run.' })),
});

export const adjudicateRoutes: Routes = async (app, { context, traffic }) => {
  app.post(
    '/adjudicate',
    route('workers', 'Judge a turn', Decision, { headers: Headers, body: Turn, response: { 202: PendingDecision } }),
    async ({ caller, body, headers }, reply) => {
      const answer = await submitTurn(context, caller, body, {
        idempotencyKey: headers['idempotency-key'],
        respondAsync: /\brespond-async\b/i.test(headers.prefer ?? ''),
        signal: traffic.cancellation(reply),
      });
      return sendAnswer(reply, answer);
    },
  );
};
