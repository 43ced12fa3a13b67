import { Readable } from 'node:stream';
import { Type } from '@sinclair/typebox';
import { BenchQuery, Corpus, Episode, Episodes, LiveQuery, Report } from '../schemas/bench.js';
import { compareLoops } from '../src/bench/compare.js';
import { DEFAULT_CORPUS_NAME, defaultBenchCorpus } from '../src/bench/corpus.js';
import { readRawBodies, UPLOAD_LIMIT } from '../src/http/bodies.js';
import { liveEpisodes, scoreLive, scoreUpload } from '../src/service/bench.js';
import { RequestError } from '../src/support/errors.js';
import { type Routes, route } from './route.js';

const JSON_LINES = 'application/x-ndjson';

export const benchRoutes: Routes = async (app, { context, traffic }) => {
  readRawBodies(app);

  app.get(
    '/bench',
    route('watchers', 'Score the built-in corpus, or the recorded goals', Report, { querystring: BenchQuery }),
    async ({ query: { source, ...filters } }) => {
      if (source === 'live') return scoreLive(context, filters);
      const [filter] = Object.keys(filters);
      if (filter) throw new RequestError(400, `${filter} is a filter for source=live only.`);
      return compareLoops(defaultBenchCorpus(), { corpus: DEFAULT_CORPUS_NAME, provenance: 'SIMULATED' });
    },
  );

  app.post<{ Body?: Buffer }>(
    '/bench',
    {
      bodyLimit: UPLOAD_LIMIT,
      config: { access: 'watchers', documented: { body: Type.Union([Corpus, Episodes]) } },
      schema: {
        summary: 'Score a corpus: an object, an array or JSON Lines',
        consumes: ['application/json', JSON_LINES],
        response: { 200: Report },
      },
    },
    ({ body = Buffer.alloc(0) }, reply) => scoreUpload(body, traffic.cancellation(reply)),
  );

  app.get(
    '/bench/episodes',
    {
      config: { access: 'watchers', documented: { response: { 200: Episode } } },
      schema: {
        summary: 'Export the recorded goals, one episode a line',
        querystring: LiveQuery,
        produces: [JSON_LINES],
      },
    },
    ({ query }, reply) => reply.type(JSON_LINES).send(Readable.from(asLines(liveEpisodes(context, query)))),
  );
};

async function* asLines(episodes: AsyncIterable<Episode>): AsyncIterable<string> {
  for await (const episode of episodes) yield `${JSON.stringify(episode)}\n`;
}
