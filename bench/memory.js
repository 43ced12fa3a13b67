import { execFileSync } from 'node:child_process';
import { serve } from './support/harness.js';
import { repoWithFixes } from './support/history.js';
import { cycle } from './support/load.js';

const STRETCHES = 20;
const REQUESTS = 100_000;
const CLIENTS = 16;

const megabytesOf = (pid) => (Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) * 1024) / 1e6;

export async function measure() {
  const { dir, commits } = repoWithFixes(500);
  const service = await serve({ repos: { app: { path: dir } } });
  function request(n) {
    const lane = `lane-${n % 499}`;
    if (n % 10 === 0)
      return service.call('/adjudicate', { claimed_done: true, head_ref: commits[(n / 10) % commits.length], lane });
    if (n % 10 === 1) return service.call(n % 100 === 1 ? `/decisions?lane=${lane}` : '/readyz');
    return service.call(`/lanes/${lane}/streak`, cycle(n), { 'idempotency-key': String(n) });
  }
  const sizes = [];
  let sent = 0;
  for (let stretch = 1; stretch <= STRETCHES; stretch++) {
    const client = async () => {
      while (sent < (stretch * REQUESTS) / STRETCHES) await request(sent++);
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
    sizes.push(megabytesOf(service.pid));
  }
  await service.stop();
  const peak = (quarter) => Math.max(...sizes.slice((quarter - 1) * (STRETCHES / 4), quarter * (STRETCHES / 4)));
  return [
    {
      name: 'resident memory in the last quarter of 100,000 requests, against the second',
      ratio: peak(4) / peak(2),
      target: 'about 1, and under 150 MB',
      detail: `${[1, 2, 3, 4].map((quarter) => Math.round(peak(quarter))).join(', ')} MB at most in each quarter`,
    },
  ];
}
