import { join } from 'node:path';
import { v7 as uuid } from 'uuid';
import { openStore } from '#src/store/open.js';
import { startPostgres } from '../test/support/postgres.js';
import { tempDir } from '../test/support/repo.js';
import { inTurn, ms, serve, timed } from './support/harness.js';

const BATCH = 1000;
const OTHER_LANES = 100;
const OWN_DECISIONS = 60;

const tokens = [
  { name: 'ops', role: 'operator', secret: 'o'.repeat(16) },
  { name: 'night', role: 'agent', secret: 'n'.repeat(16), lanes: ['own-*'] },
];

/** The agent's decisions are the oldest, so that everyone else's lie between them and the top of the list. */
async function fill(url, count) {
  const store = await openStore(url);
  const model = { repo: 'app', caller: 'ops', verdict: 'NOT_YET', reason: 'LOOP_DONE_UNWITNESSED', claimed_done: true };
  const rest = { summary: 'A line of the summary. '.repeat(40), created_at: new Date().toISOString(), duration_ms: 1 };
  const state = { schema: 'loopgate/lane-state@1', type: 'worker', threshold: 3, cycle: 1, no_progress_streak: 0 };
  const calm = { recent_outcomes: [], keep_looping: true, escalation: null, silent: false };
  for (let first = 0; first < count; first += BATCH) {
    await store.transact([], async ({ decisions }) => {
      for (let n = first; n < first + BATCH; n++) {
        const lane = n < OWN_DECISIONS ? `own-${n % 3}` : `lane-${n % OTHER_LANES}`;
        await decisions.put({ ...model, ...rest, id: uuid(), lane: { ...state, ...calm, lane } });
      }
    });
  }
  await store.close();
}

export async function measure(count = 200_000) {
  const postgres = await startPostgres();
  const stores = { SQLite: `sqlite:${join(tempDir(), 'state.db')}`, PostgreSQL: postgres.database() };
  for (const store of Object.values(stores)) await fill(store, count);
  postgres.psql(stores.PostgreSQL, 'ANALYZE');

  const results = [];
  for (const [name, store] of Object.entries(stores)) {
    const service = await serve({ store, tokens });
    const pageFor =
      ({ secret }) =>
      async () => {
        const { items } = await service.call('/decisions', undefined, { authorization: `Bearer ${secret}` });
        if (items.length !== 50) throw new Error(`A page held ${items.length} decisions.`);
      };
    const [operator, agent] = await inTurn(100, ...tokens.map(pageFor).map((page) => () => timed(page)));
    await service.stop();
    results.push({
      name: `an agent's page of decisions against the operator's, at ${count.toLocaleString('en')} on ${name}`,
      ratio: agent / operator,
      target: 'at most 3',
      detail: `${ms(agent)} against ${ms(operator)}`,
    });
  }
  return results;
}
