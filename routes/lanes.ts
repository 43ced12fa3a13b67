import { IdempotencyHeaders, IdParams, PageOf, PageQuery } from '../schemas/common.js';
import {
  Cycle,
  CycleRecord,
  EscalationQuery,
  LaneDetail,
  LaneQuery,
  LaneSettings,
  LaneState,
} from '../schemas/lane.js';
import {
  closeEscalation,
  listCycles,
  listLanes,
  readKnownLane,
  readLane,
  recordCycle,
  removeLane,
  setLane,
} from '../src/service/lanes.js';
import type { Routes } from './route.js';

const oneLane = { params: IdParams, response: { 200: LaneState } };
const knownLane = { params: IdParams, response: { 200: LaneDetail } };

export const laneRoutes: Routes = async (app, { context }) => {
  app.get(
    '/lanes',
    {
      config: { access: 'everyone' },
      schema: { summary: 'List lanes', querystring: LaneQuery, response: { 200: PageOf(LaneDetail) } },
    },
    ({ caller, query }) => listLanes(context, caller, query),
  );

  app.get(
    '/lanes/:id',
    { config: { access: 'everyone' }, schema: { summary: 'Read a lane; one that is unknown is a 404', ...knownLane } },
    ({ caller, params }) => readKnownLane(context, caller, params.id),
  );

  app.delete(
    '/lanes/:id',
    { config: { access: 'operator' }, schema: { summary: 'Remove a lane, and keep its decisions', ...knownLane } },
    ({ params }) => removeLane(context, params.id),
  );

  app.put(
    '/lanes/:id',
    { config: { access: 'operator' }, schema: { summary: "Change a lane's settings", ...oneLane, body: LaneSettings } },
    ({ params, body }) => setLane(context, params.id, body),
  );

  app.get(
    '/lanes/:id/streak',
    { config: { access: 'everyone' }, schema: { summary: "Read a lane's state", ...oneLane } },
    ({ caller, params }) => readLane(context, caller, params.id),
  );

  app.post(
    '/lanes/:id/streak',
    {
      config: { access: 'workers' },
      schema: { summary: 'Record one cycle', ...oneLane, headers: IdempotencyHeaders, body: Cycle },
    },
    ({ caller, params, body, headers }) => recordCycle(context, caller, params.id, body, headers['idempotency-key']),
  );

  app.get(
    '/lanes/:id/cycles',
    {
      config: { access: 'everyone' },
      schema: {
        summary: "List a lane's recent cycles, newest first",
        params: IdParams,
        querystring: PageQuery,
        response: { 200: PageOf(CycleRecord) },
      },
    },
    ({ caller, params, query }) => listCycles(context, caller, params.id, query),
  );

  app.delete(
    '/lanes/:id/escalation',
    {
      config: { access: 'operator' },
      schema: { summary: 'Close the open escalation', ...oneLane, querystring: EscalationQuery },
    },
    ({ params, query }) => closeEscalation(context, params.id, query.id),
  );
};
