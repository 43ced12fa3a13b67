import { heldRun } from '../test/support/held-run.js';
import { startPostgres } from '../test/support/postgres.js';
import { eventually } from '../test/support/wait.js';
import { inTurn, ms, serve, timed } from './support/harness.js';
import { cycle, cycleRate } from './support/load.js';

const LANES = 512;

export async function measure({ callers = 60, cycles = 500, seconds = 3 } = {}) {
  const postgres = await startPostgres({ durable: true });
  const run = heldRun({ teardown: () => {} });
  const service = await serve({ ...run.config, store: postgres.database(), runs: { concurrency: 1 } });
  const sqlite = await serve();

  const rates = [service, sqlite].map(
    ({ url }) =>
      () =>
        cycleRate(url, LANES, seconds),
  );
  await inTurn(1, ...rates);
  const [onPostgres, onSqlite] = await inTurn(3, ...rates);
  await sqlite.stop();

  const cycleTime = async () => {
    const one = (n) => timed(() => service.call(`/lanes/timed-${n % 64}/streak`, cycle(n)));
    await inTurn(cycles, one);
    return (await inTurn(cycles, one))[0];
  };
  const alone = await cycleTime();
  const waiting = Array.from({ length: callers }, () => service.call('/adjudicate', run.turn));
  await eventually(async () => (await service.call('/queue')).items.length === callers);
  const beside = await cycleTime();
  run.release();
  await Promise.all(waiting);
  await service.stop();

  return [
    {
      name: `a cycle's time on PostgreSQL while ${callers} callers wait for test runs, against none`,
      ratio: beside / alone,
      target: 'at most 1.5',
      detail: `${ms(beside)} against ${ms(alone)}`,
    },
    {
      name: 'durable cycles on PostgreSQL against SQLite, 64 connections',
      ratio: onPostgres / onSqlite,
      target: 'none',
      detail: `${Math.round(onPostgres)} against ${Math.round(onSqlite)} a second`,
    },
  ];
}
