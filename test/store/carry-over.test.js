import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { execa } from 'execa';
import { pino } from 'pino';
import t from 'tap';
import { createService } from '#src/app.js';
import { loadConfig } from '#src/config/load.js';
import { digest } from '#src/support/digest.js';
import { folderOf, KEYED_CYCLE, readAll, steadyRepo } from '../compatibility/story.js';
import { decisionAt } from '../support/held-run.js';
import { putFiles, TestRepo, tempDir } from '../support/repo.js';
import { apiAt } from '../support/service.js';

const { reads, pending } = JSON.parse(readFileSync(join(folderOf(1), 'answers.json')));
const SETTINGS = {
  sandbox: 'none',
  repos: { app: { path: '.' } },
  witnesses: { build: { type: 'command', command: 'true' } },
};

/** A checkout as the first release left it. Gives its store. */
function released(dir, settings = {}) {
  putFiles(dir, { 'loopgate.yaml': JSON.stringify({ ...SETTINGS, ...settings }), '.loopgate/.gitignore': '*\n' });
  copyFileSync(join(folderOf(1), 'state.db'), join(dir, '.loopgate/state.db'));
  return join(dir, '.loopgate/state.db');
}

function worktreeOf(repo) {
  const dir = join(tempDir(), 'tree');
  repo.git('worktree', 'add', '--detach', dir);
  return dir;
}

async function serveIn(t, cwd) {
  const logs = [];
  const config = await loadConfig({ cwd });
  const logger = pino({ level: 'warn' }, { write: (line) => logs.push(line) });
  const service = await createService({ ...config, listen: { port: 0 } }, { logger });
  t.teardown(() => service.close());
  return { ...apiAt(await service.listen()), config, logs, close: () => service.close() };
}

const idsOf = async (api, path) => (await api.get(path)).body.items.map(({ id, lane }) => id ?? lane);

t.test('git clean loses nothing, and all worktrees share one store', async (t) => {
  const repo = new TestRepo({ 'a.js': 'one();\n' });
  const api = await serveIn(t, repo.dir);
  await api.put('/goals/before', { criteria: [{}] });
  t.equal(repo.git('clean', '-fdx'), '', 'there is nothing to clean');
  const other = await serveIn(t, worktreeOf(repo));
  await api.put('/goals/after', { criteria: [{}] });
  t.same(await idsOf(other, '/goals'), ['after', 'before']);
  t.same(await idsOf(await serveIn(t, new TestRepo({ a: 'a' }).dir), '/goals'), [], 'another repository has its own');
});

t.test('a store follows its repository to a new folder, and no clone or copy gets it', async (t) => {
  const { dir } = new TestRepo({ 'a.js': 'one();\n' });
  const goalsIn = async (folder) => {
    const api = await serveIn(t, folder);
    return idsOf(api, '/goals').finally(api.close);
  };
  const api = await serveIn(t, dir);
  t.equal(
    basename(api.config.data_dir),
    `${basename(dir)}-${digest([join(dir, '.git'), ''], 12)}`,
    'as format 2 named it',
  );
  await api.put('/goals/mine', { criteria: [{}] });
  await api.close();

  const [moved, copy] = [join(tempDir(), 'moved'), join(tempDir(), 'copy')];
  renameSync(dir, moved);
  await execa('git', ['clone', moved, dir]);
  t.same(await goalsIn(dir), [], 'a clone at the old path');
  t.same(await goalsIn(moved), ['mine']);
  cpSync(moved, copy, { recursive: true });
  t.same([await goalsIn(copy), await goalsIn(moved)], [[], ['mine']]);
});

t.test('a store of format 1 in its old place opens whole, with its log and its objects, once', async (t) => {
  const { dir } = steadyRepo();
  const scratch = released(tempDir());
  const writer = new Sqlite(scratch);
  writer.pragma('journal_mode = WAL');
  writer.exec("UPDATE lanes SET doc = json_set(doc, '$.onlyInTheLog', 1)");
  const file = released(dir);
  for (const suffix of ['', '-wal']) copyFileSync(scratch + suffix, file + suffix);
  writer.close();
  putFiles(dir, { '.loopgate/repos/app/bundles/objects/info/kept': 'x' });

  const api = await serveIn(t, dir);
  t.match(await decisionAt(api, `/decisions/${pending}`), { verdict: 'WITNESSED' });
  const now = await readAll(api);
  for (const path of ['/decisions', '/decisions?verdict=WITNESSED']) now[path].items.shift();
  t.hasStrict(now, reads);
  t.match((await api.post(...KEYED_CYCLE)).body, { cycle: 1 }, 'keys are remembered');
  t.ok(existsSync(join(api.config.data_dir, 'repos/app/bundles/objects/info/kept')));
  await api.delete('/lanes/merge');
  await api.close();

  const moved = new Sqlite(join(api.config.data_dir, 'state.db'));
  t.same(moved.prepare("SELECT DISTINCT doc ->> 'onlyInTheLog' FROM lanes").pluck().all(), [1]);
  moved.close();
  t.match(await (await serveIn(t, dir)).get('/lanes/merge'), { status: 404 }, 'a later start copies nothing');
});

t.test("each worktree's store is merged once, by processes that start together", async (t) => {
  const repo = steadyRepo();
  const dirs = [repo.dir, worktreeOf(repo)];
  released(dirs[0]);
  // The same names for other records.
  const second = new Sqlite(released(dirs[1]));
  second.exec("UPDATE decisions SET id = id || '2', doc = json_set(doc, '$.id', id || '2')");
  second.close();

  const script = `import { carryOver } from '${import.meta.resolve('#src/config/carry-over.js')}';
    import { loadConfig } from '${import.meta.resolve('#src/config/load.js')}';
    await carryOver(await loadConfig(), console);`;
  await Promise.all(dirs.map((cwd) => execa(process.execPath, ['--input-type=module', '--eval', script], { cwd })));

  const api = await serveIn(t, repo.dir);
  for (const path of ['/goals', '/lanes']) t.equal((await idsOf(api, path)).length, 2 * reads[path].items.length, path);
  const renamed = (await api.get('/goals')).body.items.find(({ id }) => id.startsWith('open@'));
  t.match(renamed.lane, /^night@/);
  const own = (await api.get(`/decisions?goal=${renamed.id}`)).body.items;
  t.match(own, { length: renamed.turns, 0: { goal: { id: renamed.id }, lane: { lane: renamed.lane } } });
  t.same((await api.get(`/lanes/${renamed.lane}/cycles`)).body, reads['/lanes/night/cycles']);
  t.match((await api.post('/adjudicate', { claimed_done: false, goal: renamed.id })).body.lane, { lane: renamed.lane });
});

t.test('a store that is open or damaged is not carried over, and the message says why', async (t) => {
  const repo = steadyRepo();
  const running = new Sqlite(released(repo.dir));
  running.pragma('journal_mode = WAL');
  running.prepare('SELECT count(*) FROM goals').get();
  await t.rejects(serveIn(t, repo.dir), /cannot be carried over.*Another process has its store open/);
  running.close();

  const other = worktreeOf(repo);
  mkdirSync(join(other, '.loopgate'));
  writeFileSync(join(other, '.loopgate/state.db'), 'not a database'.repeat(100));
  const api = await serveIn(t, repo.dir);
  t.equal((await idsOf(api, '/goals')).length, reads['/goals'].items.length);
  t.match(api.logs.join(), /tree\/.loopgate cannot be carried over.*corrupt/, "another worktree's stops nothing");
});

for (const settings of [{ store: 'sqlite:.loopgate/state.db' }, { data_dir: '.loopgate' }]) {
  t.test(`${JSON.stringify(settings)} stays where it says`, async (t) => {
    const { dir } = steadyRepo();
    const file = released(dir, settings);
    const api = await serveIn(t, dir);
    t.same([api.config.store, (await idsOf(api, '/goals')).length], [`sqlite:${file}`, reads['/goals'].items.length]);
    t.equal(existsSync(join(api.config.data_dir, 'state.db')), 'data_dir' in settings);
  });
}
