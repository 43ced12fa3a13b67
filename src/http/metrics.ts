import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Observer } from '../service/context.js';
import type { Store } from '../store/store.js';

export interface Metrics extends Observer {
  contentType: string;
  render(): Promise<string>;
}

// Collected once for the process, however many services it embeds.
let processMetrics: Registry | undefined;

/** Labels come from closed lists only: never a lane, goal or repo. */
export function createMetrics(store: Store): Metrics {
  const registry = new Registry();
  const registers = [registry];
  const decisions = new Counter({
    name: 'loopgate_decisions_total',
    help: 'Decisions, by the kind of the deciding criterion.',
    labelNames: ['kind', 'verdict'],
    registers,
  });
  const witnessSeconds = new Histogram({
    name: 'loopgate_witness_duration_seconds',
    help: 'How long witnesses took.',
    labelNames: ['kind'],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2, 10, 60, 300, 1800],
    registers,
  });
  const gauge = (name: string, help: string): Gauge => new Gauge({ name: `loopgate_${name}`, help, registers });
  const storeUp = gauge('store_up', '1 where the store answered this scrape. At 0 the other gauges are stale.');
  const queueDepth = gauge('queue_depth', 'Turns that wait for a test run or are in one.');
  const stalled = gauge('lanes_stalled', 'Lanes with an open escalation.');
  const silent = gauge('lanes_silent', 'Lanes that have fallen silent.');
  const outboxAge = gauge('outbox_oldest_age_seconds', 'The age of the oldest notification that waits.');
  const failed = gauge('deliveries_failed', 'Notifications that have failed for good.');

  async function readStore(): Promise<void> {
    const alarms = await store.lanes.alarms();
    const [oldest] = await store.outbox.heads();
    queueDepth.set((await store.pending.all()).length);
    stalled.set(alarms.stalled);
    silent.set(alarms.silent);
    outboxAge.set(oldest ? (Date.now() - Date.parse(oldest.notification.timestamp)) / 1000 : 0);
    failed.set(await store.outbox.countFailed());
    storeUp.set(1);
  }

  return {
    contentType: registry.contentType,
    looked: (kind, seconds) => witnessSeconds.observe({ kind }, seconds),
    decided: ({ request, verdict }) => decisions.inc({ kind: request?.kind ?? 'none', verdict }),
    async render() {
      if (!processMetrics) {
        processMetrics = new Registry();
        collectDefaultMetrics({ register: processMetrics });
      }
      await readStore().catch(() => storeUp.set(0));
      return Registry.merge([registry, processMetrics]).metrics();
    },
  };
}
