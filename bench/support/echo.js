// A bare Fastify echo that logs what loopgate does: one line a request.
import Fastify, { LogController } from 'fastify';
import { pino } from 'pino';

const app = Fastify({ loggerInstance: pino(), logController: new LogController({ disableRequestLogging: true }) });
app.addHook('onResponse', (request, reply, done) => {
  const { method, url: path } = request;
  request.log.info(
    { method, path, status: reply.statusCode, caller: 'local', ms: Math.round(reply.elapsedTime) },
    'request',
  );
  done();
});
app.post('/lanes/:id/streak', async ({ body }) => body);
await app.listen({ host: '127.0.0.1', port: 0 });
