import { existsSync } from 'node:fs';
import t from 'tap';
import { SetupError } from '#src/support/errors.js';
import { executorFor, withBubblewrap } from '../support/claims.js';
import { TestRepo } from '../support/repo.js';
import { eventually } from '../support/wait.js';
import { inSession, withProgram } from './support.js';

const repo = new TestRepo({ 'a.txt': 'a' });
const withDatabases = {
  ...withProgram('redis-server'),
  ...withProgram('PostgreSQL', 'command -v initdb || ls /usr/lib/postgresql/*/bin/initdb'),
};
const runWith = async (t, sandbox, settings, command) =>
  inSession(t, await executorFor(t, { sandbox }), repo, settings, ({ run }) => run(command));

const QUERIES = `psql -XAt "$DATABASE_URL" -c 'select current_user, current_database(), inet_server_port()'
  redis-cli -u "$REDIS_URL" incr runs`;

t.test('PostgreSQL and Redis answer on their usual ports in the sandbox', withDatabases, async (t) => {
  const settings = { services: ['postgres', 'redis'], env: { PGUSER: 'app', PGDATABASE: 'app test' } };
  const outcome = await runWith(t, 'bubblewrap', settings, `${QUERIES}; touch made ~/made /tmp/made; exit 3`);
  t.hasStrict(outcome, { exitCode: 3, stopped: undefined, output: 'app|app test|5432\n1\n' });
});

t.test('under sandbox-runtime they take free ports', withDatabases, async (t) => {
  const outcome = await runWith(t, 'sandbox-runtime', { services: ['postgres', 'redis'] }, QUERIES);
  t.match(outcome, { exitCode: 0, output: /^postgres\|postgres\|(?!5432\n)\d+\n1\n$/ });
});

t.test('with no sandbox they take free ports, and leave nothing behind', withDatabases, async (t) => {
  const where = `psql -XAt -c 'show data_directory' -c 'select pg_read_file($$postmaster.pid$$)' | head -n 2
    redis-cli -u "$REDIS_URL" info | sed -n 's/^process_id://p'`;
  const { output } = await runWith(t, 'none', { services: ['postgres', 'redis'] }, `${QUERIES}; ${where}`);
  const [session, count, folder, ...pids] = output.trim().split(/\s+/);
  t.match(session, /^postgres\|postgres\|(?!5432$)\d+$/);
  t.same([count, pids.length, existsSync(folder)], ['1', 2, false]);
  t.ok(await eventually(() => pids.every((pid) => !existsSync(`/proc/${pid}/fd/1`))));
});

t.test('a service of your own', withBubblewrap, async (t) => {
  const ready = 'cat "$LOOPGATE_SERVICE_DIR/up"';
  const run = (service, command = 'true', sandbox = 'bubblewrap', more = {}) =>
    runWith(t, sandbox, { services: [{ name: 'mail', ready, ...service }], ...more }, command);
  const slow = `echo noise; sleep 0.3; echo "it's up!" | tee /tmp/said > "$LOOPGATE_SERVICE_DIR/up"`;
  t.match(await run({ command: `${slow}; sleep 600` }, 'cat /tmp/said'), { exitCode: 0, output: /^it's up!\n$/ });
  t.match(await run({ command: `(${slow}) &` }, 'no-such-runner'), { exitCode: 127 }, 'it may leave a daemon');

  for (const [attempt, says] of [
    [() => run({ command: 'no-such-server' }), /service mail ended before it was ready.*no-such-server: .*not found/],
    [() => run({ command: 'sleep 600', timeout_seconds: 0.2 }), /mail was not ready within 0.2 s/],
    [() => run({ command: 'sleep 600' }, 'true', 'bubblewrap', { timeout_seconds: 0.2 }), /before its services/],
    [() => run({ command: 'sleep 600', ready: 'true' }, 'true', 'none'), /would reach another server/],
  ]) {
    const error = await attempt().catch((thrown) => thrown);
    t.ok(error instanceof SetupError);
    t.match(error.message, says);
  }
});
