import { fileURLToPath } from 'node:url';
import { inTurn, launch, serve } from './support/harness.js';
import { cycleRate } from './support/load.js';

const LANES = 512;

export async function measure() {
  const servers = [await serve(), await launch([fileURLToPath(import.meta.resolve('./support/echo.js'))])];
  const rates = servers.map(
    ({ url }) =>
      () =>
        cycleRate(url, LANES),
  );
  await inTurn(1, ...rates);
  const [ours, echo] = await inTurn(5, ...rates);
  for (const server of servers) await server.stop();
  const name = 'durable cycles on SQLite against a bare Fastify echo, 64 connections';
  return [
    {
      name,
      ratio: ours / echo,
      target: 'at least 0.4',
      detail: `${Math.round(ours)} against ${Math.round(echo)} a second`,
    },
  ];
}
