import t from 'tap';
import { LoopgateClient, LoopgateError } from '#src/client/index.js';
import { freePort, mockServer } from '../support/mock.js';

const CLAIM = { claimed_done: true };
const witnessed = { body: { verdict: 'WITNESSED' } };
const retryable = { body: { verdict: 'NOT_YET', retryable: true, summary: 'CI is pending' } };
const pending = {
  status: 202,
  headers: { location: '/decisions/d1' },
  body: { id: 'd1', status: 'running', progress: 'setup' },
};
const hangUp = (response) => void response.destroy();
const keysOf = ({ calls }) => calls.map(({ headers }) => headers['idempotency-key']);

/** A service that gives these answers in turn, and then the last for ever. */
function scripted(t, ...answers) {
  return mockServer(t, (call, response) => {
    call.at = Date.now();
    const answer = answers.length > 1 ? answers.shift() : answers[0];
    return typeof answer === 'function' ? answer(response) : answer;
  });
}

t.test('a turn keeps one key through a broken connection and a bad gateway', async (t) => {
  const service = await scripted(t, hangUp, { status: 502 }, witnessed);
  const decision = await new LoopgateClient({ url: service.url, token: 'secret' }).adjudicate(CLAIM);
  t.equal(decision.verdict, 'WITNESSED');
  t.equal(service.calls.length, 3);
  t.match(keysOf(service)[0], /^\S{16,}$/);
  t.equal(new Set(keysOf(service)).size, 1);
  t.equal(service.calls[2].headers.authorization, 'Bearer secret');
});

t.test('Retry-After is obeyed, and one beyond waitSeconds is an error at once', async (t) => {
  const busy = (after) => ({ status: 429, headers: { 'retry-after': after }, body: { detail: 'The queue is full.' } });
  const service = await scripted(t, busy('1'), witnessed, busy(new Date(Date.now() + 3_600_000).toUTCString()));
  const client = new LoopgateClient({ url: service.url, retrySeconds: 0 });
  await client.adjudicate(CLAIM);
  t.ok(service.calls[1].at - service.calls[0].at >= 990);
  await t.rejects(client.adjudicate(CLAIM), { status: 429, message: 'The queue is full.' });
  t.equal(service.calls.length, 3);
});

t.test('a 202 is waited out under a path prefix, and a turn that the service lost is sent again', async (t) => {
  const service = await scripted(t, pending, pending, { status: 404 }, pending, witnessed);
  const seen = [];
  const client = new LoopgateClient({ url: `${service.url}/gate/` });
  t.match(await client.adjudicate(CLAIM, { idempotencyKey: 'k', onWait: (what) => seen.push(what) }), witnessed.body);
  const [post, poll] = ['POST /gate/adjudicate', 'GET /gate/decisions/d1'];
  t.same(
    service.calls.map(({ method, url }) => `${method} ${url}`),
    [post, poll, poll, post, poll],
  );
  t.same(keysOf(service).filter(Boolean), ['k', 'k']);
  t.same(seen, ['setup', 'setup', 'setup']);
});

t.test('a retryable decision is asked again under a new key, for a limited time', async (t) => {
  const settles = await scripted(t, retryable, witnessed);
  t.match(await new LoopgateClient({ url: settles.url }).adjudicate(CLAIM), witnessed.body);
  t.equal(new Set(keysOf(settles)).size, 2);
  const stuck = await scripted(t, retryable);
  t.match(await new LoopgateClient({ url: stuck.url, waitSeconds: 0.1 }).adjudicate(CLAIM), retryable.body);
});

t.test('an amendment that may have been taken is not repeated', async (t) => {
  const service = await scripted(t, hangUp);
  await t.rejects(new LoopgateClient({ url: service.url }).amendGoal('g', { max_turns: 3 }), LoopgateError);
  t.equal(service.calls.length, 1);
});

t.test('faults name their cause and never the token', async (t) => {
  const service = await scripted(t, { status: 400, body: { detail: 'lane is\nwrong' } }, { body: '<html>' });
  const client = new LoopgateClient({ url: service.url });
  await t.rejects(client.getLane('a/b'), { status: 400, message: 'lane is wrong' });
  t.equal(service.calls[0].url, '/lanes/a%2Fb/streak');
  await t.rejects(client.whoami(), /did not answer with JSON/);
  const down = new LoopgateClient({ url: `http://user:hunter2@127.0.0.1:${await freePort()}`, retrySeconds: 0 });
  await t.rejects(down.whoami(), /^Cannot reach the service at http:\/\/127\.0\.0\.1:\d+: connect ECONNREFUSED/);
  t.throws(() => new LoopgateClient({ url: 'localhost:1' }), /must begin with http/);
  t.throws(() => new LoopgateClient({ url: service.url, token: 'two words' }), /holds a space/);
});

t.test('a signal ends a wait', async (t) => {
  const service = await scripted(t, pending);
  const controller = new AbortController();
  const client = new LoopgateClient({ url: service.url, signal: controller.signal });
  await t.rejects(client.adjudicate(CLAIM, { onWait: () => controller.abort() }), { name: 'AbortError' });
});
