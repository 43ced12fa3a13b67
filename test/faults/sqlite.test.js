import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import t from 'tap';
import { needs } from '../support/needs.js';
import { tempDir } from '../support/repo.js';
import { spawnService } from '../support/service.js';
import { survivesKills } from './kills.js';

const freshStore = () => `sqlite:${join(tempDir(), 's.db')}`;

t.test('twenty kills under load lose nothing and double nothing', (t) => survivesKills(t, freshStore()));

// A limit on the size of files fails writes as a full disk does, and needs no privilege to set or to lift.
t.test(
  'a full disk is a 503 and a failing /readyz, and needs no restart',
  needs('prlimit', spawnSync('prlimit').status === 0),
  async (t) => {
    const api = await spawnService(t, { store: freshStore() }, { launcher: ['prlimit', '--fsize=600000:unlimited'] });
    let acknowledged = 0;
    // Each key is stored with its answer, which is what fills the store: a lane alone stays small.
    const cycle = () => api.post('/lanes/a/streak', { actionable: true }, { 'idempotency-key': String(acknowledged) });
    let response = await cycle();
    for (; response.status === 200 && acknowledged < 5000; response = await cycle()) acknowledged += 1;
    t.match(response, { status: 503, headers: { 'retry-after': '2' }, body: { detail: /store/ } });
    t.match([await api.get('/readyz'), await api.get('/healthz')], [{ status: 503 }, { status: 200 }]);
    const limitTo = (bytes) => execFileSync('prlimit', ['--pid', String(api.pid), `--fsize=${bytes}:unlimited`]);
    // A smaller write could still fit in what the failed one left.
    limitTo(0);
    t.match(await api.post('/adjudicate', { claimed_done: true }), { status: 503 });
    limitTo('unlimited');
    t.match([await api.get('/readyz'), await cycle()], [{ status: 200 }, { body: { cycle: acknowledged + 1 } }]);
  },
);
