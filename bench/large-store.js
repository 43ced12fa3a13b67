import { statSync } from 'node:fs';
import { join } from 'node:path';
import { v7 as uuid } from 'uuid';
import { newLane } from '#src/lanes/lane.js';
import { openStore } from '#src/store/open.js';
import { TestRepo, tempDir } from '../test/support/repo.js';
import { inTurn, ms, serve, timed } from './support/harness.js';
import { cycleRate } from './support/load.js';

const BATCH = 10_000;

/** Real decisions to copy: one witnessed and one refuted, each with its lane's state. */
async function samples() {
  const repo = new TestRepo({ 'a.js': 'one();\n' });
  const service = await serve({ repos: { app: { path: repo.dir } } });
  const claim = () =>
    service.call('/adjudicate', {
      claimed_done: true,
      claim: 'Fixed the rounding.',
      lane: 'lane-0',
      turn_tokens: 9000,
    });
  for (let n = 0; n < 30; n++) await service.call('/lanes/lane-0/streak', { actionable: false });
  const witnessed = await claim();
  repo.commit('fix: round the totals', { 'a.js': '// Rounded.\none();\n' });
  const refuted = await claim();
  await service.stop();
  return [witnessed, refuted];
}

async function storeOf(models, lanes, decisions) {
  const file = join(tempDir(), 'state.db');
  const store = await openStore(`sqlite:${file}`);
  for (let first = 0; first < decisions; first += BATCH) {
    await store.transact([], async (tables) => {
      for (let n = first; n < first + BATCH; n++) {
        const [model, lane] = [models[Math.floor(n / lanes) % 2], `lane-${n % lanes}`];
        if (n < lanes) await tables.lanes.put(newLane(lane));
        await tables.decisions.put({ ...model, id: uuid(), lane: { ...model.lane, lane } });
      }
    });
  }
  await store.close();
  return { bytes: statSync(file).size, service: await serve({ store: `sqlite:${file}` }) };
}

export async function measure() {
  const models = await samples();
  const [small, large] = [await storeOf(models, 100, 10_000), await storeOf(models, 10_000, 1_000_000)];
  const empty = await serve();

  const filters = (n, total) =>
    ['', 'verdict=NOT_YET', `lane=lane-${n % 100}`, `cursor=${100 + ((n * 7919) % (total - 100))}`][n % 4];
  const page =
    ({ service }, total) =>
    (n) =>
      timed(() => service.call(`/decisions?${filters(n, total)}`));
  const [many, few] = await inTurn(800, page(large, 1_000_000), page(small, 10_000));

  const rates = (lanes) =>
    [large.service, empty].map(
      ({ url }) =>
        () =>
          cycleRate(url, lanes),
    );
  await inTurn(1, ...rates(512));
  const [full, bare] = await inTurn(5, ...rates(512));
  const [spread] = await inTurn(3, rates(10_000)[0]);
  for (const service of [small.service, large.service, empty]) await service.stop();

  const perSecond = (rate) => `${Math.round(rate)} against ${Math.round(bare)} a second`;
  return [
    {
      name: 'cycles with 10,000 lanes and a million decisions stored, against an empty store',
      ratio: full / bare,
      target: 'at least 0.8',
      detail: perSecond(full),
    },
    {
      name: 'the same with the load spread over all 10,000 lanes, not 512',
      ratio: spread / bare,
      target: 'none',
      detail: perSecond(spread),
    },
    {
      name: 'a page of decisions at a million, against ten thousand',
      ratio: many / few,
      target: 'about 1',
      detail: `${ms(many)} against ${ms(few)}; ${Math.round(large.bytes / 1_000_000)} bytes of store a decision`,
    },
  ];
}
