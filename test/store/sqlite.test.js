import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import t from 'tap';
import { newLane } from '#src/lanes/lane.js';
import { openStore } from '#src/store/open.js';
import { tempDir } from '../support/repo.js';
import { storeSuite } from './suite.js';

t.test('memory', async (t) => storeSuite(t, () => 'memory'));
t.test('sqlite', async (t) => storeSuite(t, () => `sqlite:${join(tempDir(), 'new/state.db')}`));

t.test('the log is written over, and does not grow with the store', async (t) => {
  const file = join(tempDir(), 'state.db');
  const store = await openStore(`sqlite:${file}`);
  const logAfter = async (commits) => {
    for (let n = 0; n < commits; n++) await store.transact([], ({ lanes }) => lanes.put(newLane(randomUUID())));
    return statSync(`${file}-wal`).size;
  };
  const [early, late] = [await logAfter(200), await logAfter(800)];
  t.ok(late < 1.5 * early, `${late} bytes against ${early}`);
  await store.close();
});

const alter = (file, sql) => new Sqlite(file).exec(sql).close();
const spoilers = [
  ['not a database', (file) => writeFileSync(file, 'hello, '.repeat(500)), /is corrupt/],
  ['cut short', (file) => writeFileSync(file, readFileSync(file).subarray(0, 20_000)), /is corrupt/],
  ['damaged inside', (file) => writeFileSync(file, readFileSync(file).fill(0xff, 4096, 12_288)), /is corrupt/],
  [
    'from a newer version',
    (file) => alter(file, 'PRAGMA user_version = 999'),
    /newer version of loopgate \(format 999/,
  ],
  [
    "another program's",
    (file) => alter(file, 'PRAGMA application_id = 0; PRAGMA user_version = 0'),
    /another program's/,
  ],
];

for (const [name, spoil, message] of spoilers) {
  t.test(`a file that is ${name} stops the start and is left untouched`, async (t) => {
    const file = join(tempDir(), 'state.db');
    const store = await openStore(`sqlite:${file}`);
    await store.transact([], ({ lanes }) => lanes.put(newLane('a')));
    await store.close();
    spoil(file);
    const before = readFileSync(file);
    await t.rejects(openStore(`sqlite:${file}`), message);
    t.ok(readFileSync(file).equals(before));
  });
}

t.test('a store that was deleted while open takes no write that it would lose', async (t) => {
  const file = join(tempDir(), 'data/state.db');
  const store = await openStore(`sqlite:${file}`);
  rmSync(dirname(file), { recursive: true });
  await t.rejects(
    store.transact([], ({ lanes }) => lanes.put(newLane('a'))),
    /was deleted or replaced/,
  );
  await store.close();
});
