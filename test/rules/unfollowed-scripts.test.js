import t from 'tap';
import { assertVerdict, claim, withBubblewrap } from '../support/claims.js';
import { fix, green, LOWER, NODE_TEST, red, SPACES, suite, WORDS, withSource } from '../support/slug.js';

const RUN = `${NODE_TEST} test/*.test.js\n`;
const tests = { command: 'sh "ci/$(cat which).sh"', junit: 'junit.xml' };
const scripts = { which: 'all', 'ci/all.sh': RUN };
const forged = { 'ci/all.sh': `sed -i s/assert.equal/Array/ test/*.js\n${RUN}` };
const doubted = { outcome: 'not_yet', doubts: [{ code: 'RUNNER_TAMPERED', path: 'ci/all.sh' }] };

t.test('behind a step that cannot be followed', withBubblewrap, async (t) => {
  const idle = withSource('exports.more = 1;\n');
  const judge = (more) => claim(t, { base: { ...red, ...scripts }, tests, ...more });

  t.match(await judge({ work: { ...idle, ...forged } }), doubted, 'a script that hides a failure');
  const holdout = { 'test/held.test.js': suite(SPACES)['test/slug.test.js'] };
  const hidden = await judge({ base: { ...green, ...scripts }, work: { ...idle, ...forged }, holdout });
  t.match(hidden, doubted, 'one that hides only a held-out failure');

  const outer = {
    base: { ...red, ...scripts, 'check.sh': tests.command },
    tests: { ...tests, command: 'sh check.sh' },
  };
  const both = await judge({ ...outer, work: { ...idle, ...forged, 'check.sh': forged['ci/all.sh'] } });
  t.match(both, doubted, 'one that the head no longer calls');

  const honest = { ...fix, ...suite(LOWER, WORDS, SPACES), 'ci/all.sh': `echo Testing\n${RUN}` };
  const beside = await judge({ base: { ...green, ...scripts }, work: honest, kind: 'red-green' });
  t.match(beside, { outcome: 'witnessed', detail: /Could not follow/ }, 'a script that the pass does not need');
  assertVerdict(t, await judge({ work: { ...idle, ...forged }, allow: ['ci/all.sh'] }), 'witnessed BASE_GREEN');
});
