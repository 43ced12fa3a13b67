import type { FastifyPluginAsyncTypebox } from '@fastify/type-provider-typebox';
import type { TSchema } from '@sinclair/typebox';
import type { FastifySchema } from 'fastify';
import type { Access } from '../src/http/access.js';
import type { Metrics } from '../src/http/metrics.js';
import type { Traffic } from '../src/http/traffic.js';
import type { Context } from '../src/service/context.js';

export type Routes = FastifyPluginAsyncTypebox<{ context: Context; traffic: Traffic; metrics: Metrics; key?: string }>;

/** A route's options: who may call it, what it does, its answer with status 200, and the rest of its schema. */
export function route<Answer extends TSchema, Rest extends FastifySchema>(
  access: Access,
  summary: string,
  answer: Answer,
  rest?: Rest,
): { config: { access: Access }; schema: NoInfer<Rest & { response: { 200: Answer } }> } {
  const response = { 200: answer, ...(rest?.response as object) };
  return { config: { access }, schema: { summary, ...(rest as Rest), response } };
}
