import { Type } from '@sinclair/typebox';
import { CommitId, IdParams, PageOf } from '../schemas/common.js';
import { BUNDLE_TYPE, BundleReceipt, CommitQuery, RepoSummary } from '../schemas/repo.js';
import { readRawBodies, UPLOAD_LIMIT } from '../src/http/bodies.js';
import { chooseRepo, reposOf } from '../src/service/access.js';
import { type Routes, route } from './route.js';

export const repoRoutes: Routes = async (app, { context }) => {
  readRawBodies(app);

  app.get('/repos', route('everyone', 'List the repositories', PageOf(RepoSummary)), async ({ caller }) => ({
    items: reposOf(context, caller).map((id) => ({ id, criteria: context.repos.get(id)?.repo.config.criteria })),
    next_cursor: null,
  }));

  app.get(
    '/repos/:id/commits',
    route('workers', 'Say which of these commits the service has', PageOf(CommitId), {
      params: IdParams,
      querystring: CommitQuery,
    }),
    async ({ caller, params, query }) => ({
      items: await chooseRepo(context, caller, params.id).repo.known(query.ids.split(',')),
      next_cursor: null,
    }),
  );

  app.post<{ Params: { id: string }; Body?: Buffer }>(
    '/repos/:id/bundles',
    {
      bodyLimit: UPLOAD_LIMIT,
      config: { access: 'workers', documented: { body: Type.String({ format: 'binary' }) } },
      schema: {
        summary: 'Send commits that were never pushed',
        params: IdParams,
        consumes: [BUNDLE_TYPE],
        response: { 201: BundleReceipt },
      },
    },
    async ({ caller, params, body = Buffer.alloc(0) }, reply) => {
      const commits = await chooseRepo(context, caller, params.id).repo.receiveBundle(body);
      reply.code(201);
      return { commits };
    },
  );
};
