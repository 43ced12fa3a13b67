import { join } from 'node:path';
import t from 'tap';
import { openStore } from '#src/store/open.js';
import { startReceiver } from '../support/receiver.js';
import { tempDir } from '../support/repo.js';
import { spawnService } from '../support/service.js';
import { eventually } from '../support/wait.js';

const HOUR = 3_600_000;

t.test('a clock that steps back holds up no alarm, retry or caller', async (t) => {
  let isDown = true;
  const receiver = await startReceiver(t, { status: () => (isDown ? 500 : 200) });
  const tokens = [
    { name: 'ops', role: 'operator', secret: 'o'.repeat(16) },
    { name: 'slow', role: 'reader', secret: 's'.repeat(16), requests_per_minute: 1 },
  ];
  const service = await spawnService(
    t,
    { tokens, lanes: { threshold: 1 }, notify: [receiver.config] },
    { nodeOptions: `--import=${import.meta.resolve('./stepping-clock.js')}` },
  );
  const [ops, slow] = tokens.map(({ secret }) => service.as(secret));
  await slow.get('/lanes');
  await ops.post('/lanes/a/streak', { actionable: true });
  await eventually(async () => (await ops.get('/deliveries?failing=true')).body.items.length > 0);
  await ops.put('/lanes/a', { silent_after_seconds: 3 });

  process.kill(service.pid, 'SIGUSR2');
  await eventually(() => service.output().includes('the clock stepped back'));
  const limited = await slow.get('/lanes');
  t.same([limited.status, limited.headers['retry-after'] <= 60], [429, true]);
  await eventually(async () => (await ops.get('/lanes/a')).body.silent);
  t.ok(receiver.attempts.length < 10, 'and retries still back off');
  isDown = false;
  await receiver.has(2);
  t.same(receiver.types(), ['lane.stalled', 'lane.silent']);
});

t.test("a dead process's lease does not last until the clock catches up", async (t) => {
  const store = await openStore(`sqlite:${join(tempDir(), 's.db')}`);
  t.teardown(() => store.close());
  const hold = (owner, now) => store.transact([], ({ leases }) => leases.hold('job', owner, now, now + 5000));
  await hold('dead', 2 * HOUR);
  t.same([await store.leases.heldAt(HOUR), await hold('heir', HOUR), await hold('third', HOUR)], [[], true, false]);
});
