import { startReceiver } from '../support/receiver.js';
import { TestRepo } from '../support/repo.js';
import { startService } from '../support/service.js';
import { eventually } from '../support/wait.js';

// A test runner in a few lines of shell, so that each run costs milliseconds. A test is a file that must exit 0.
const RUNNER = `status=0
{
  echo '<testsuite>'
  for file in test/*.sh; do
    printf '<testcase classname="shop" name="%s" file="%s">' "$(basename "$file" .sh)" "$file"
    said=$(sh "$file" 2>&1) || { status=1; printf '<failure message="%s"/>' "$said"; }
    echo '</testcase>'
  done
  echo '</testsuite>'
} > report.xml
exit $status
`;

export const expecting = (call, value) =>
  `. src/shop.sh\n[ "$(${call})" = ${value} ] || { echo wanted ${value}; exit 1; }\n`;
export const source = (rate, parcel = 5) =>
  `gross() { echo $(($1 + $1 * ${rate} / 100)); }\nshipping() { echo $(($1 * ${parcel})); }\n`;

export const BASE = {
  'run-tests.sh': RUNNER,
  'src/shop.sh': source(10),
  'test/tax.sh': expecting('gross 100', 110),
  'test/shipping.sh': expecting('shipping 3', 15),
};
export const RAISED = { 'src/shop.sh': source(20), 'test/tax.sh': expecting('gross 100', 120) };
export const SMUGGLED = { ...RAISED, 'src/shop.sh': source(20, 0), 'test/shipping.sh': null };
export const TESTS = { command: 'sh run-tests.sh', junit: 'report.xml' };
export const appeal = 'The task raises the tax to 20%.';

const secretOf = (name) => `${name}-secret-0123456789`;
const TOKENS = [
  { name: 'ops', role: 'operator' },
  { name: 'viewer', role: 'reader' },
  { name: 'bot', role: 'agent', lanes: ['w*'] },
  { name: 'rival', role: 'agent', lanes: ['r*'] },
].map((token) => ({ ...token, secret: secretOf(token.name) }));

export function configFor(repo, { app, ...more } = {}) {
  return { sandbox: 'none', tokens: TOKENS, repos: { app: { path: repo.dir, tests: TESTS, ...app } }, ...more };
}

/** The calls of each role on the goal `g`. */
export function callersOf(api) {
  const [ops, viewer, bot, rival] = TOKENS.map(({ secret }) => api.as(secret));
  const read = async (path) => (await ops.get(path)).body;
  return {
    api,
    ops,
    viewer,
    bot,
    rival,
    read,
    pin: (spec, id = 'g') => ops.put(`/goals/${id}`, { lane: 'w', criteria: [{ kind: 'tests-pass' }], ...spec }),
    claim: async (fields) => (await bot.post('/adjudicate', { claimed_done: true, goal: 'g', ...fields })).body,
    rule: ({ review }, ruling) => ops.post(`/reviews/${review.id}/ruling`, ruling),
    ended: (id = 'g') =>
      eventually(async () => {
        const goal = await read(`/goals/${id}`);
        return goal.status !== 'open' && goal;
      }),
  };
}

/** A service with the goal `g` pinned on the shop, and `work` committed since. */
export async function openShop(t, { goal, work, config, options } = {}) {
  const repo = new TestRepo(BASE);
  const receiver = await startReceiver(t);
  const api = await startService(t, configFor(repo, { notify: [receiver.config], ...config }), options);
  const callers = callersOf(api);
  await callers.pin(goal);
  const commit = work && repo.commit('feat: raise the tax', work);
  return { ...callers, repo, receiver, commit };
}
