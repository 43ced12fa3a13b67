import type { FastifyPluginAsyncTypebox } from '@fastify/type-provider-typebox';
import type { Metrics } from '../src/http/metrics.js';
import type { Traffic } from '../src/http/traffic.js';
import type { Context } from '../src/service/context.js';

export type Routes = FastifyPluginAsyncTypebox<{ context: Context; traffic: Traffic; metrics: Metrics }>;
