import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import t from 'tap';
import { createNotifier } from '#src/notify/receivers.js';
import { RejectedError } from '#src/outbound/faults.js';
import { reviewAlert } from '#src/service/alerts.js';
import { SetupError } from '#src/support/errors.js';
import { freePort, mockServer } from '../support/mock.js';
import { signal, stall } from './examples.js';

const key = Buffer.from('a key of at least twenty-four bytes');
const secret = `whsec_${key.toString('base64')}`;

let reply;
const server = await mockServer(t, (call, response) => (typeof reply === 'function' ? reply(call, response) : reply));
function send(type, given, { notification = stall(), ...config } = {}) {
  reply = given;
  return createNotifier({ type, url: `${server.url}/hush`, secret, ...config }).send('d1', notification, signal);
}
const failureOf = (...args) => send(...args).catch((error) => error);

t.test('a webhook is signed as Standard Webhooks says', async (t) => {
  t.equal(await send('webhook', { status: 204 }), 'The webhook answered HTTP 204.');
  const { headers, body } = server.calls.at(-1);
  t.strictSame(new Webhook(secret).verify(body, headers), stall());
  const signed = `d1.${headers['webhook-timestamp']}.${body}`;
  t.equal(headers['webhook-signature'], `v1,${createHmac('sha256', key).update(signed).digest('base64')}`);
});

t.test("a webhook's 2xx is a delivery, whatever its body", async (t) => {
  const endless = (_call, response) => void response.write('x');
  t.equal(await send('webhook', endless), 'The webhook answered HTTP 200.');
});

t.test('a secret that cannot sign stops the start', async (t) => {
  for (const bad of ['', 'whsec_', 'hush hush!']) {
    const error = t.throws(() => createNotifier({ type: 'webhook', url: server.url, secret: bad }));
    t.type(error, SetupError);
    t.notMatch(error.message, 'hush');
  }
});

t.test('what each failure means for the next attempt', async (t) => {
  const cases = [
    ['webhook', { status: 410 }, { permanent: true }],
    ['webhook', { status: 404 }, {}],
    ['webhook', { status: 302, headers: { location: '/new' } }, {}],
    ['webhook', { status: 503, headers: { 'retry-after': '120' } }, { retryAfterMs: 120_000 }],
    ['slack', { status: 429, headers: { 'retry-after': '3' }, body: 'rate_limited' }, { retryAfterMs: 3000 }],
    ['slack', { status: 500, body: 'rollup_error' }, {}],
    ['slack', { status: 410, body: 'channel_is_archived' }, { permanent: true }],
    ['slack', { status: 404, body: 'no_service' }, { permanent: true }],
  ];
  for (const [type, given, { permanent = false, retryAfterMs }] of cases) {
    const before = server.calls.length;
    const error = await failureOf(type, given);
    t.match(error.message, `HTTP ${given.status}${given.body ? `: ${given.body}` : ''}.`);
    t.same([error instanceof RejectedError, error.retryAfterMs], [permanent, retryAfterMs]);
    t.equal(server.calls.length, before + 1);
  }
});

t.test('no failure gives the URL away', async (t) => {
  const down = `http://127.0.0.1:${await freePort()}/hush`;
  for (const type of ['webhook', 'slack']) {
    const errors = [
      await failureOf(type, { status: 500, body: 'Cannot POST /hush' }),
      await failureOf(type, undefined, { url: down }),
      await failureOf(type, undefined, { timeout_seconds: 0.05 }),
    ];
    t.match(errors, [{ message: /HTTP 500/ }, { message: /ECONNREFUSED/ }, { message: /within 0.05 seconds/ }]);
    for (const error of errors) t.notMatch(`${error.message} ${error.cause}`, /hush|127\.0\.0\.1/);
  }
});

t.test('Slack gets plain text, and only "ok" is a delivery', async (t) => {
  const unmoved = Array.from({ length: 1000 }, () => ':smile:'.padEnd(100, '_'));
  const notification = stall('lane.stalled', { unmoved, next_step: 'Tell <!channel> & <@U1>.' });
  t.equal(await send('slack', { body: 'ok' }, { notification }), 'Slack answered "ok".');
  const { text, mrkdwn, blocks } = JSON.parse(server.calls.at(-1).body);
  t.strictSame(blocks, [{ type: 'section', text: { type: 'plain_text', text, emoji: false } }]);
  t.equal(mrkdwn, false);
  t.match(text, /^Lane worker-1 has stalled.* and 990 more\nNext: Tell &lt;!channel&gt; &amp; &lt;@U1&gt;\.$/s);
  await t.rejects(send('slack', { body: '<html>Slack</html>' }), /did not answer "ok"/);
});

t.test('a review reaches Slack with a link and the command that rules, and none of the appeal', async (t) => {
  const review = { id: 'r1', goal: 'tax', decision: 'd1', items: [{ subject: 'hush' }], appeal: 'hush <!channel>' };
  await send('slack', { body: 'ok' }, { notification: reviewAlert(review, 'https://gate.example') });
  const { body } = server.calls.at(-1);
  const { text, blocks } = JSON.parse(body);
  t.match(text, /^Goal tax waits for your review.*loopgate review approve r1/s);
  t.same(blocks[1].text, { type: 'mrkdwn', text: '<https://gate.example/#/reviews/r1|Open the review>' });
  t.notMatch(body, /hush/);
});
