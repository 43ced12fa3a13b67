import t from 'tap';
import { SetupError } from '#src/support/errors.js';
import { createHttpBackend } from '#src/witnesses/http.js';
import { mockServer } from '../support/mock.js';
import { TestRepo } from '../support/repo.js';
import { witnessInputOf } from '../support/witness-input.js';

const repo = new TestRepo({ 'a.js': 'one();\n' });
const commit = repo.commit('feat: add two', { 'a.js': 'two();\n' });
const input = await witnessInputOf(t, repo, { base: repo.base });
const request = { kind: 'witness', ref: 'main', source: 'review', subject: 'café', claim: 'done' };

let reply;
const server = await mockServer(t, () => reply);
function look(given, config) {
  reply = given;
  return createHttpBackend({ type: 'http', url: server.url, ...config }).look(request, input);
}

t.test('posts the request with the repo, the commit and the base', async (t) => {
  await look({ body: { outcome: 'witnessed' } }, { url: `${server.url}/v1?a=b`, headers: { 'X-Key': 'k\n' } });
  const call = server.calls.at(-1);
  t.has(call, { method: 'POST', url: '/v1?a=b', headers: { 'x-key': 'k', 'content-type': 'application/json' } });
  t.strictSame(JSON.parse(call.body), { ...request, repo: 'app', commit, base: repo.base });
});

t.test("passes on a result's own fields only, with null as absent", async (t) => {
  const finding = { code: 'X', detail: 'd', blocking: true, line: 1 };
  const result = { outcome: 'not_yet', rung: 'review', remedy: 'r', retryable: true };
  const more = { reason: null, sandbox: 'bubblewrap', tests: { passing: ['a'], failing: [] } };
  const body = `\uFEFF${JSON.stringify({ ...result, ...more, findings: [{ ...finding, subject: null, column: 1 }] })}`;
  t.strictSame(await look({ body }), { ...result, findings: [finding] });
});

t.test('leaves an unknown outcome to the gate, with its rung', async (t) => {
  t.strictSame(await look({ body: { outcome: 'WITNESSED', rung: 'r' } }), { outcome: 'WITNESSED', rung: 'r' });
});

t.test('names a field of the wrong type', async (t) => {
  await t.rejects(look({ body: { outcome: 'witnessed', retryable: 'no' } }), /\/retryable: expected boolean/);
  await t.rejects(look({ body: { verdict: 'witnessed' } }), /\/outcome/);
});

t.test('only a fault that may pass is retryable', async (t) => {
  for (const [status, retryable] of [[302], [400], [404], [408, true], [429, true], [502, true]]) {
    const error = await look({ status, headers: { location: '/elsewhere' } }).catch((error) => error);
    t.same([error.message, error.retryable], [`The http witness answered HTTP ${status}.`, retryable]);
  }
});

t.test('hides a credential that the witness repeats', async (t) => {
  const body = { outcome: 'refused', detail: 'unknown token abcdefgh1234 for acme/service' };
  const headers = { Authorization: 'Bearer abcdefgh1234', 'X-Repo': 'acme/service' };
  t.equal((await look({ body }, { headers })).detail, 'unknown token [secret] for acme/service');
});

t.test('sends the user and password of its URL', async (t) => {
  await look({ body: { outcome: 'witnessed' } }, { url: server.url.replace('//', '//me:p%40ss@') });
  t.equal(server.calls.at(-1).headers.authorization, `Basic ${btoa('me:p@ss')}`);
});

t.test('a set-up that cannot work stops the start, without its value', async (t) => {
  for (const config of [{ url: 'http://hush:port/' }, { url: server.url, headers: { 'X-Key': 'hush\nhush' } }]) {
    const error = t.throws(() => createHttpBackend(config));
    t.type(error, SetupError);
    t.notMatch(error.message, 'hush');
  }
});
