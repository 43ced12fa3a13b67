import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { TestRepo, tempDir } from '../support/repo.js';
import { spawnService } from '../support/service.js';
import { eventually } from '../support/wait.js';

const KILLS = 20;
const LOOPS = 8;

/**
 * Loops post cycles and false claims, each until it is acknowledged, while a service is killed again and again. With
 * `spare`, a second replica stays up and the loops go back and forth between the two.
 */
export async function survivesKills(t, store, { spare = false } = {}) {
  const repo = new TestRepo({ 'a.js': 'one();\n' });
  repo.commit('fix: make it work', { 'a.js': '// works\none();\n' });
  const config = { store, data_dir: tempDir(), repos: { app: { path: repo.dir } }, lanes: { threshold: 5 } };
  const services = await Promise.all(
    [config, ...(spare ? [{ ...config, data_dir: tempDir() }] : [])].map((one) => spawnService(t, one)),
  );
  await services[0].put('/goals/g', { criteria: [{}], lane: 'turns', base: repo.base, max_turns: 100_000 });
  const [cycles, decisions, escalations] = [[], [], new Set()];
  let [isOver, answeredByVictim, interrupted] = [false, 0, 0];

  async function insist(path, body, key, attempt) {
    for (; ; attempt++) {
      const which = attempt % services.length;
      const response = await services[which].post(path, body, { 'idempotency-key': key }).catch((error) => {
        if (error.code !== 'ECONNREFUSED') interrupted += 1;
      });
      if (response?.status === 200) {
        if (which === 0) answeredByVictim += 1;
        return response.body;
      }
      if (response && response.status !== 503) throw new Error(response.text);
      await sleep(50);
    }
  }

  async function loop(name) {
    for (let n = 0; !isOver; n++) {
      const state = await insist('/lanes/cycles/streak', { actionable: true }, `${name}-${n}`, n);
      cycles.push(state.cycle);
      if (state.escalation) escalations.add(state.escalation.id);
      decisions.push(await insist('/adjudicate', { claimed_done: true, goal: 'g' }, `${name}-${n}`, n));
      // The spare would otherwise take all the processor while the victim starts.
      if (spare) await sleep(20);
    }
  }

  const loops = Promise.all(Array.from({ length: LOOPS }, (_, name) => loop(name)));
  for (const answers of fc.sample(fc.integer({ min: 1, max: 40 }), { seed: 9, numRuns: KILLS })) {
    const enough = answeredByVictim + answers;
    await Promise.race([loops, eventually(() => answeredByVictim >= enough)]);
    await services[0].stop('SIGKILL');
    services[0] = await spawnService(t, config);
  }
  isOver = true;
  await loops;

  const [api] = services;
  const eachOnce = (numbers) => numbers.toSorted((a, b) => a - b).every((number, index) => number === index + 1);
  t.ok(interrupted > 0, `${interrupted} requests were cut off, of ${cycles.length + decisions.length}`);
  t.ok(eachOnce(cycles), 'each cycle has its own number, and none is missing');
  t.ok(eachOnce(decisions.map(({ goal }) => goal.turns)), 'and so has each turn');
  t.same([(await api.get('/lanes/cycles/streak')).body.cycle, escalations.size], [cycles.length, 1]);
  t.same(
    [(await api.get('/goals/g')).body.turns, (await api.get('/lanes/turns/streak')).body.cycle],
    [decisions.length, decisions.length],
  );
  t.same(
    [...new Set(decisions.map(({ verdict, summary }) => (verdict === 'REFUSED' ? summary : verdict)))],
    ['NOT_YET'],
  );
  const stored = [];
  for (let cursor = ''; cursor !== null; ) {
    const { body } = await api.get(`/decisions?limit=1000&cursor=${cursor}`);
    stored.push(...body.items.map(({ id }) => id));
    cursor = body.next_cursor;
  }
  t.equal(
    stored.sort().join(),
    decisions
      .map(({ id }) => id)
      .sort()
      .join(),
    'just what was acknowledged is stored',
  );
}
