import autocannon from 'autocannon';

const CONNECTIONS = 64;

/** A lane's usual report. One in four brings a new event. */
export function cycle(n) {
  const events = n % 4 === 0 ? [{ kind: 'item_advanced', item: `#${n}` }] : [];
  return { actionable: true, items: [{ id: '#12', title: 'Round the totals' }], events };
}

/** Requests a second, from 64 connections that share the lanes out between them. */
export async function cycleRate(url, lanes, seconds = 3) {
  let connection = 0;
  const each = Math.max(8, Math.floor(lanes / CONNECTIONS));
  const firstEvent = Date.now() * 4;
  const setupClient = (client) => {
    const first = connection++ * each;
    const requestOf = (_, n) => ({
      method: 'POST',
      path: `/lanes/lane-${(first + n) % lanes}/streak`,
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(cycle(firstEvent + first + n)),
    });
    client.setRequests(Array.from({ length: each }, requestOf));
  };
  const result = await autocannon({ url, connections: CONNECTIONS, duration: seconds, setupClient });
  if (result.non2xx + result.errors > 0) throw new Error(`${result.non2xx + result.errors} requests failed`);
  return result['2xx'] / result.duration;
}
