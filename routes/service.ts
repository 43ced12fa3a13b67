import { Type } from '@sinclair/typebox';
import { Caller } from '../schemas/caller.js';
import { Strict } from '../schemas/common.js';
import { requireReady } from '../src/service/readiness.js';
import type { Routes } from './route.js';

const Healthy = Strict({ status: Type.Literal('ok') });
const HEALTHY = { status: 'ok' } as const;

export const serviceRoutes: Routes = async (app, { context, metrics }) => {
  app.get(
    '/healthz',
    { config: { access: 'public' }, schema: { summary: 'The process lives', response: { 200: Healthy } } },
    async () => HEALTHY,
  );

  app.get(
    '/readyz',
    { config: { access: 'public' }, schema: { summary: 'The store and git answer', response: { 200: Healthy } } },
    async () => {
      await requireReady(context);
      return HEALTHY;
    },
  );

  app.get(
    '/metrics',
    {
      config: { access: 'watchers' },
      schema: { summary: 'Metrics for Prometheus', produces: ['text/plain'], response: { 200: Type.String() } },
    },
    async (_request, reply) => reply.type(metrics.contentType).send(await metrics.render()),
  );

  app.get(
    '/whoami',
    {
      config: { access: 'everyone' },
      schema: { summary: "The token's name, role and reach", response: { 200: Caller } },
    },
    async ({ caller }) => caller,
  );
};
