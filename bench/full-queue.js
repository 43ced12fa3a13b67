import { setTimeout as sleep } from 'node:timers/promises';
import { ms, percentile, serve, timed } from './support/harness.js';
import { cycle } from './support/load.js';

const REQUESTS = 1500;
const CLIENTS = 4;

async function p99(service) {
  const times = [];
  const requests = [
    (n) => service.call(`/lanes/lane-${n % 64}/streak`, cycle(n)),
    () => service.call('/readyz'),
    () => service.call('/healthz'),
  ];
  async function client() {
    for (let n = 0; n < REQUESTS; n++) {
      times.push(await timed(() => requests[n % 3](n)));
      await sleep(2);
    }
  }
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return percentile(times, 0.99);
}

export async function measure() {
  // Each run keeps a core busy for a second, so that checkouts and sandboxes come and go during the measurement.
  const command = `node -e "for (const end = Date.now() + 1000; Date.now() < end; );"`;
  const service = await serve({ witnesses: { busy: { type: 'command', command } } });
  const turn = { claimed_done: true, criterion: { kind: 'witness', source: 'busy', subject: 'x' } };
  const { verdict, summary } = await service.call('/adjudicate', turn);
  if (verdict !== 'WITNESSED') throw new Error(summary);
  await p99(service);
  const empty = await p99(service);

  const isTaken = () =>
    service.call('/adjudicate', turn, { prefer: 'respond-async' }).then(
      () => true,
      (error) => (error.status === 503 ? false : Promise.reject(error)),
    );
  while (await isTaken());
  const topUp = setInterval(isTaken, 250);
  const full = await p99(service);
  clearInterval(topUp);
  await service.stop();
  const name = 'p99 of cycles and probes with the test queue full, against empty';
  return [{ name, ratio: full / empty, target: 'at most 5', detail: `${ms(full)} against ${ms(empty)}` }];
}
