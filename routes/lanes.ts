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
import { type Routes, route } from './route.js';

export const laneRoutes: Routes = async (app, { context }) => {
  app.get(
    '/lanes',
    route('everyone', 'List lanes', PageOf(LaneDetail), { querystring: LaneQuery }),
    ({ caller, query }) => listLanes(context, caller, query),
  );

  app.get(
    '/lanes/:id',
    route('everyone', 'Read a lane; one that is unknown is a 404', LaneDetail, { params: IdParams }),
    ({ caller, params }) => readKnownLane(context, caller, params.id),
  );

  app.delete(
    '/lanes/:id',
    route('operator', 'Remove a lane, and keep its decisions', LaneDetail, { params: IdParams }),
    ({ params }) => removeLane(context, params.id),
  );

  app.put(
    '/lanes/:id',
    route('operator', "Change a lane's settings", LaneState, { params: IdParams, body: LaneSettings }),
    ({ params, body }) => setLane(context, params.id, body),
  );

  app.get(
    '/lanes/:id/streak',
    route('everyone', "Read a lane's state", LaneState, { params: IdParams }),
    ({ caller, params }) => readLane(context, caller, params.id),
  );

  app.post(
    '/lanes/:id/streak',
    route('workers', 'Record one cycle', LaneState, { params: IdParams, headers: IdempotencyHeaders, body: Cycle }),
    ({ caller, params, body, headers }) => recordCycle(context, caller, params.id, body, headers['idempotency-key']),
  );

  app.get(
    '/lanes/:id/cycles',
    route('everyone', "List a lane's recent cycles, newest first", PageOf(CycleRecord), {
      params: IdParams,
      querystring: PageQuery,
    }),
    ({ caller, params, query }) => listCycles(context, caller, params.id, query),
  );

  app.delete(
    '/lanes/:id/escalation',
    route('operator', 'Close the open escalation', LaneState, { params: IdParams, querystring: EscalationQuery }),
    ({ params, query }) => closeEscalation(context, params.id, query.id),
  );
};
