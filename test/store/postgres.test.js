import t from 'tap';
import { openStore } from '#src/store/open.js';
import { freePort } from '../support/mock.js';
import { needsPostgres, startPostgres } from '../support/postgres.js';
import { storeSuite } from './suite.js';

t.test('postgres', needsPostgres, async (t) => {
  const server = await startPostgres();
  storeSuite(t, server.database);

  t.test('replicas that start together migrate once; a newer format stops the start', async (t) => {
    const url = server.database();
    const stores = await Promise.all(Array.from({ length: 5 }, () => openStore(url)));
    await Promise.all(stores.map((store) => store.close()));
    t.equal(server.psql(url, 'SELECT count(*) FROM loopgate_format'), '1');
    server.psql(url, 'UPDATE loopgate_format SET version = 999');
    await t.rejects(openStore(url), /newer version/);
  });
});

t.test('a server that is not there is one sentence, without the password', async (t) => {
  const error = await openStore(`postgres://me:hunter2@127.0.0.1:${await freePort()}/x`).catch((thrown) => thrown);
  t.match(error.message, /^The PostgreSQL store cannot be opened: .*ECONNREFUSED/);
  t.notMatch(error.message, /hunter2/);
});
