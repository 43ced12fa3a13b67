import { IdempotencyHeaders, IdParams, PageOf, PageQuery } from '../schemas/common.js';
import { Cycle, CycleRecord, LaneQuery, LaneSettings, LaneState } from '../schemas/lane.js';
import { closeEscalation, listCycles, listLanes, readLane, recordCycle, setLane } from '../src/service/lanes.js';
import type { Routes } from './route.js';

const oneLane = { params: IdParams, response: { 200: LaneState } };

export const laneRoutes: Routes = async (app, { context }) => {
  app.get(
    '/lanes',
    {
      config: { access: 'everyone' },
      schema: { summary: 'List lanes', querystring: LaneQuery, response: { 200: PageOf(LaneState) } },
    },
    ({ caller, query }) => listLanes(context, caller, query),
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
    { config: { access: 'operator' }, schema: { summary: 'Close the open escalation', ...oneLane } },
    ({ params }) => closeEscalation(context, params.id),
  );
};
