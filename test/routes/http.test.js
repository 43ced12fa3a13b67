import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { startService } from '../support/service.js';

const api = await startService(t);
const problem = (status, detail) => ({
  status,
  headers: { 'content-type': /^application\/problem\+json/ },
  body: { status, detail },
});

t.test('a bad body is a 400 that names the field, and changes nothing', async (t) => {
  for (const [body, detail] of [
    [{}, /^claimed_done is required/],
    [{ claimedDone: true }, /Did you mean claimed_done/],
    [{ ClaimedDone: true }, /Did you mean claimed_done/],
    [{ claimed_done: 'false' }, /claimed_done must be true or false, not a string/],
    [{ claimed_done: null }, /claimed_done must be true or false/],
    [{ claimed_done: [true] }, /not a list/],
    [{ claimed_done: true, extra: null }, /extra is not a known key/],
    [{ claimed_done: true, criterion: { kind: 3 } }, /^criterion.kind must be a string/],
    [{ claimed_done: true, turn_tokens: 1.5 }, /turn_tokens must be an integer/],
    [{ claimed_done: true, lane: 'a b' }, /lane must be an id/],
    [{ claimed_done: true, lane: 'a', guard: { paused_until: '2999-01-01T00:00:00Z' } }, /guard.paused_until/],
    ['{"claimed_done":true,"__proto__":{"lane":"a"}}', /__proto__ is not a known key/],
    [`{"claimed_done":true,"claim":${'['.repeat(200_000)}${']'.repeat(200_000)}}`, /claim must be a string/],
    ['{"claimed_done":', /not JSON/],
    ['', /body must be an object/],
    [Buffer.from('{"claimed_done":true}', 'utf16le'), /not JSON/],
    [Buffer.from('{"claimed_done":true,"claim":"é"}', 'latin1'), /not UTF-8/],
  ]) {
    t.match(await api.post('/adjudicate', body), problem(400, detail));
  }
  t.same((await api.get('/decisions')).body.items, []);
});

t.test('a byte-order mark, nulls and a bare curl -d are taken', async (t) => {
  const body = '\uFEFF{"claimed_done":false,"claim":null,"criterion":{"kind":null}}\r\n';
  for (const type of ['application/json; charset=utf-8', 'application/x-www-form-urlencoded']) {
    t.match(await api.post('/adjudicate', body, { 'content-type': type }), {
      status: 200,
      body: { verdict: 'NOT_YET' },
    });
  }
});

t.test('every other fault is a problem too', async (t) => {
  t.match(await api.post('/adjudicate', { claimed_done: true, claim: 'x'.repeat(2 ** 20) }), problem(413, /1 MiB/));
  t.match(await api.post('/adjudicate', '{}', { 'content-type': 'text/plain' }), problem(415, /application\/json/));
  t.match(await api.get('/nope'), problem(404, /no route GET \/nope/));
  t.match(await api.get(`/lanes/${'a'.repeat(101)}/streak`), problem(400, /^id must be/));
  t.match(await api.get('/lanes/%zz/streak'), problem(400, /url/));
  t.match(await api.get('/decisions?limit=1.5'), problem(400, /limit must be an integer/));
  t.match(await api.get('/decisions?verdict=yes'), problem(400, /one of "WITNESSED"/));
  t.match(await api.get('/lanes/a/streak?limit=1'), problem(400, /limit is not a known key/));
  const socket = connect(new URL(api.url).port, '127.0.0.1').end('NOT HTTP\r\n\r\n');
  t.match(await text(socket), /^HTTP\/1.1 400 .*problem\+json.*not valid HTTP/s);
});

t.test('with no tokens a web page cannot drive the service', async (t) => {
  const cycle = (headers) => api.post('/lanes/web/streak', { actionable: true }, headers);
  for (const host of ['evil.example', 'localhost.evil.example', '127.0.0.1.evil.example:80']) {
    t.match(await cycle({ host }), problem(403, /Host/));
  }
  for (const origin of ['https://evil.example', 'null', 'http://127.0.0.1:1'])
    t.match(await cycle({ origin }), problem(403, /Origin/));
  t.match(await cycle({ origin: api.url }), { body: { cycle: 1 } });
  t.match(await cycle({ host: 'localhost:8787' }), { body: { cycle: 2 } });
});

t.test('a request is logged once, under the id that its answer carries', async (t) => {
  const { headers } = await api.get('/goals?cursor=1234567');
  const lines = api.logs.map((line) => JSON.parse(line)).filter((line) => line.request_id === headers['x-request-id']);
  t.match(lines, { length: 1, 0: { method: 'GET', path: /^\/goals$/, status: 200 } });
  t.match(await api.get('/nope', undefined, { 'x-request-id': 'mine-1' }), { body: { request_id: 'mine-1' } });
});

t.test('the API describes itself', async (t) => {
  const { body } = await api.get('/openapi.json');
  t.same(body.paths['/adjudicate'].post.requestBody.content['application/json'].schema.required, ['claimed_done']);
  t.ok(body.paths['/bench'].post.requestBody.content['application/x-ndjson']);
  t.match(await api.get('/docs'), { status: 200, headers: { 'content-type': /html/ } });
  t.match(await api.get('/docs/static/swagger-ui-bundle.js'), { status: 200 });
});

t.test('metrics count decisions and alarms', async (t) => {
  const api = await startService(t, { lanes: { threshold: 1 } });
  await api.post('/adjudicate', { claimed_done: true, lane: 'secret-lane', head_ref: 'nope' });
  await api.post('/adjudicate', { claimed_done: true });
  const { text } = await api.get('/metrics');
  for (const line of [
    'loopgate_decisions_total{kind="commit-audit",verdict="REFUSED"} 1',
    'loopgate_witness_duration_seconds_count{kind="commit-audit"} 1',
    'loopgate_lanes_stalled 1',
    'loopgate_queue_depth 0',
    'loopgate_outbox_oldest_age_seconds 0',
  ]) {
    t.ok(text.split('\n').includes(line), line);
  }
  t.notMatch(text, /secret-lane/);
});
