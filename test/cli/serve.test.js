import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { loadConfig } from '#src/config/load.js';
import { freePort, mockServer } from '../support/mock.js';
import { TestRepo, tempDir } from '../support/repo.js';
import { apiAt, BIN } from '../support/service.js';
import { eventually } from '../support/wait.js';

const serve = (cwd, args, env) => execa(process.execPath, [BIN, 'serve', ...args], { cwd, env, reject: false });

t.test('with no configuration it serves its own repository, leaves it clean, and exits 0 on SIGTERM', async (t) => {
  const repo = new TestRepo({ 'a.js': 'one();\n' });
  const port = await freePort();
  const service = serve(repo.dir, ['--port', port]);
  t.teardown(() => service.kill('SIGKILL'));
  const api = apiAt(`http://127.0.0.1:${port}`);
  await eventually(() => api.get('/readyz').catch(() => false));
  t.match((await api.post('/adjudicate', { claimed_done: true })).body, { verdict: 'WITNESSED', repo: 'default' });
  service.kill('SIGTERM');
  t.match(await service, { exitCode: 0, stderr: /^$/ });
  t.ok(existsSync((await loadConfig({ cwd: repo.dir })).store.replace('sqlite:', '')));
  t.notOk(existsSync(join(repo.dir, '.loopgate')));
  t.equal(repo.git('status', '--porcelain'), '');
});

t.test('what stops a start is one plain sentence', async (t) => {
  const { dir } = new TestRepo({ a: 'a' });
  const plain = tempDir();
  const { port } = await mockServer(t, () => ({}));
  for (const [attempt, sentence] of [
    [() => serve(dir, ['--port', port]), /already in use/],
    [() => serve(plain, []), /is not a git repository/],
    [() => serve(dir, [], { PATH: plain }), /needs git/],
    [() => serve(dir, ['--host', '0.0.0.0']), /no tokens/],
    [() => serve(dir, ['--store', 'state.db']), /store must be memory/],
  ]) {
    const { exitCode, stderr } = await attempt();
    t.match([exitCode, stderr, stderr.split('\n').length], [2, sentence, 1]);
  }
  t.notOk(existsSync(join(plain, '.loopgate')));
});
