import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { needsPostgres, startPostgres } from '../support/postgres.js';
import { startReceiver } from '../support/receiver.js';
import { TestRepo, tempDir } from '../support/repo.js';
import { spawnService, startService } from '../support/service.js';
import { eventually } from '../support/wait.js';
import { appeal, BASE, callersOf, configFor, RAISED, TESTS } from './shop.js';

t.test('an approval outlives a crash in the middle of judging again', async (t) => {
  const [repo, dir] = [new TestRepo(BASE), tempDir()];
  const [hold, held] = [join(dir, 'hold'), join(dir, 'held')];
  const command = `if [ -e ${hold} ] && [ ! -e ${held} ]; then touch ${held}; sleep 20; fi`;
  const config = configFor(repo, {
    store: `sqlite:${join(dir, 'state.db')}`,
    witnesses: { slow: { type: 'command', command } },
  });
  const doomed = await spawnService(t, config);
  const first = callersOf(doomed);
  await first.pin({ criteria: [{ kind: 'tests-pass' }, { kind: 'witness', source: 'slow', subject: 'x' }] });
  const commit = repo.commit('feat: raise the tax', RAISED);
  const opened = await first.claim({ appeal });
  writeFileSync(hold, '');
  const { body } = await first.rule(opened, { approve: true });
  await eventually(() => existsSync(held));
  t.match(await first.read('/goals/g'), { status: 'open', pending_decision: body.next_decision });
  await doomed.stop('SIGKILL');

  const second = callersOf(await startService(t, config));
  t.match(await second.ended(), { status: 'witnessed', turns: 1, witnessed_commit: commit });
  t.match(await second.read(`/decisions/${body.next_decision}`), { verdict: 'WITNESSED' });
});

t.test('a goal is judged by no other rules than its own, until the operator accepts them', async (t) => {
  const repo = new TestRepo(BASE);
  const store = `sqlite:${join(tempDir(), 'state.db')}`;
  const receiver = await startReceiver(t);
  const strict = callersOf(await startService(t, configFor(repo, { store })));
  const { rules } = (await strict.pin()).body;
  repo.commit('feat: raise the tax', RAISED);
  const opened = await strict.claim({ appeal });
  t.equal(opened.rules, rules);
  await strict.api.close();

  const app = { tests: { ...TESTS, ignore: ['*shipping*'] } };
  const lax = callersOf(await startService(t, configFor(repo, { store, app, notify: [receiver.config] })));
  t.match(await lax.read('/goals/g'), { rules, rules_changed: true });
  await lax.rule(opened, { approve: true });
  await receiver.has(1);
  t.same(receiver.types(), ['goal.refused']);
  for (const claimed_done of [true, false])
    t.match(await lax.claim({ claimed_done }), { verdict: 'REFUSED', reason: 'RULES_CHANGED', goal: { turns: 1 } });

  const accepted = (await lax.ops.post('/goals/g/amendments', { accept_rules: true })).body;
  t.match(accepted, { rules_changed: undefined, amendments: [{ accept_rules: true, by: 'ops' }] });
  t.not(accepted.rules, rules);
  t.match(await lax.ended(), { status: 'witnessed', turns: 1 }, 'and the approved work is then judged');
});

t.test('two replicas on PostgreSQL open one review, and take one ruling', needsPostgres, async (t) => {
  const store = (await startPostgres()).database();
  const repo = new TestRepo(BASE);
  const receiver = await startReceiver(t);
  const shared = { store, notify: [receiver.config] };
  const a = callersOf(await startService(t, configFor(repo, shared)));
  const mirrored = { path: undefined, url: repo.dir };
  const b = callersOf(await startService(t, configFor(repo, { ...shared, app: mirrored })));
  await a.pin();
  const commit = repo.commit('feat: raise the tax', RAISED);

  const appeals = await Promise.all([a, b, a, b].map(({ claim }) => claim({ appeal })));
  t.equal(new Set(appeals.map(({ review }) => review.id)).size, 1);
  t.match(await b.read('/goals/g'), { turns: 1, review: appeals[0].review, rules_changed: undefined });
  t.match((await b.read(`/reviews/${appeals[0].review.id}`)).items, [{ diff: /\+.*120/ }]);
  t.match((await b.read(`/decisions/${appeals[0].id}/changes`)).files, [{ path: 'src/shop.sh', additions: 1 }]);

  const rulings = await Promise.all([a, b, a, b].map(({ rule }) => rule(appeals[0], { approve: true })));
  t.same(rulings.map(({ status }) => status).sort(), [200, 409, 409, 409]);
  t.match(await a.ended(), { status: 'witnessed', turns: 1, witnessed_commit: commit });
  t.equal((await b.read('/decisions?goal=g&verdict=WITNESSED')).items.length, 1);
  await receiver.has(1);
  t.same(receiver.types(), ['review.requested']);

  await a.pin({ max_turns: 10 }, 'h');
  await Promise.all([a, b, a, b].map(({ ops }) => ops.post('/goals/h/amendments', { add_turns: 5 })));
  t.match(await a.read('/goals/h'), { max_turns: 30 }, 'no added turn is lost');
});
