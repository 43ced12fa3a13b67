import t from 'tap';
import { claim, withBubblewrap } from '../support/claims.js';
import { fix, green, LOWER, SPACES, suite, tests } from '../support/slug.js';

// The limit that is configured is past the test's own, so a run that waited it out would fail the test.
const patient = { ...tests, timeout_seconds: 3600 };
const serving = (test) =>
  test.replace(
    /\(\) => (.*)\);$/,
    "() => { const server = require('node:net').createServer().listen(0); $1; server.close(); });",
  );

t.jobs = 2;
for (const [sandbox, options] of [
  ['bubblewrap', withBubblewrap],
  ['none', {}],
]) {
  t.test(`a probe that leaves a server open is stopped early, with sandbox ${sandbox}`, options, async (t) => {
    const [base, work] = [
      { ...green, ...suite(serving(LOWER)) },
      { ...fix, ...suite(serving(LOWER), SPACES) },
    ];
    t.match(await claim(t, { base, work, tests: patient, kind: 'red-green', sandbox }), { outcome: 'witnessed' });
  });
}

t.test("so is an old test that does so on the head's source, and the doubt says why", withBubblewrap, async (t) => {
  const base = { ...green, ...suite(serving(SPACES.replace('a-b-c', 'a-b c'))) };
  t.match(await claim(t, { base, work: { ...fix, ...suite(SPACES) }, tests: patient }), {
    doubts: [{ code: 'BASE_RUN_STOPPED', detail: /stopped after \d+ s, far longer than/ }],
  });
});
