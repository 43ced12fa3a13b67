import t from 'tap';
import { Departures } from '#src/service/departures.js';
import { eventually } from '../support/wait.js';

t.test('callers that wait share one query, and outlast a store that is away', async (t) => {
  const ids = Array.from({ length: 60 }, (_, n) => `turn ${n}`);
  const answers = [() => ids, () => Promise.reject(new Error('The store is away.')), () => ids.slice(1), () => []];
  let queries = 0;
  const departures = new Departures({ pending: { allIds: async () => answers[queries++]() } });
  const toldAt = [];
  for (const id of ids) departures.listen(id, () => toldAt.push(queries));
  departures.announce('turn 59');
  await eventually(() => toldAt.length === ids.length);
  t.same(toldAt, [0, 3, ...Array(58).fill(4)]);
});
