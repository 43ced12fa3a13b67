import { openStore } from '#src/store/open.js';

/** Gives a `test` whose body gets an empty store from `freshUrl`, and a way to fill it. */
export function testsWithStore(t, freshUrl) {
  return (name, body) =>
    t.test(name, async (t) => {
      const store = await openStore(freshUrl());
      t.teardown(() => store.close());
      const putAll = (table, records) =>
        store.transact([], async (tables) => {
          for (const record of records) await tables[table].put(record);
        });
      await body(t, store, putAll);
    });
}
