import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { ReportPlace } from '#src/lab/reports.js';
import { executorFor, withBubblewrap } from '../support/claims.js';
import { putFiles, TestRepo, tempDir } from '../support/repo.js';
import { eventually } from '../support/wait.js';
import { witnessInputOf } from '../support/witness-input.js';

const STAMP = 'mkdir node_modules && cat /proc/sys/kernel/random/uuid > node_modules/stamp';
const outputOf = async ({ output }) => output;

async function run(t, executor, testRepo, command, recipe = {}, collect = outputOf) {
  const { repo, commit, signal } = await witnessInputOf(t, testRepo);
  return executor.withSession(repo, recipe, signal, async (session) =>
    session.run(await session.prepare(await session.layoutOf(commit)), { command, env: {} }, collect),
  );
}

const listed = (dataDir, folder, slot = 0) => {
  const path = join(dataDir, 'runs', `${slot}`, folder);
  return existsSync(path) ? readdirSync(path) : [];
};

t.test('a checkout is the commit, whatever its attributes say', withBubblewrap, async (t) => {
  const repo = new TestRepo({
    '.gitattributes': 'a.txt export-ignore eol=crlf\n',
    'a.txt': 'one\n',
    'é b/run.sh': 'cat link\n',
  });
  symlinkSync('a.txt', join(repo.dir, 'link'));
  repo.git('add', 'link');
  repo.git('update-index', '--chmod=+x', 'é b/run.sh');
  repo.git('commit', '--message', 'Link');
  const dataDir = tempDir();
  const executor = await executorFor(t, { dataDir });
  t.same(readdirSync(dataDir), [], 'nothing is written before the first run');
  t.equal(await run(t, executor, repo, '"./é b/run.sh"; mkdir -p x/y; chmod 0 x/y x'), 'one\n');
  t.same(listed(dataDir, 'checkouts'), [], 'and it is removed afterwards');
});

t.test("a checkout that starts as a copy of the base's is still exactly the commit", async (t) => {
  const many = Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`many/${n}`, '']));
  const source = new TestRepo({ ...many, changed: 'old', 'gone/deep/a': '', 'was-file': '', 'was-folder/a': '' });
  source.commit('Clear the way', { gone: null, 'was-file': null, 'was-folder': null });
  source.commit('Move things', { changed: 'new', 'was-file/a': '', 'was-folder': '' });
  const { repo, commit, signal } = await witnessInputOf(t, source);
  const dataDir = tempDir();
  const executor = await executorFor(t, { dataDir, sandbox: 'none' });
  const job = {
    command: 'find . -path "./many/*" -o -print | sort | xargs; ls many | grep -c .; cat changed; rm many/1',
    env: {},
  };
  await executor.withSession(repo, {}, signal, async (session) => {
    await session.baseLayout(source.base);
    for (const time of ['first', 'second']) {
      const output = await session.run({ layout: await session.layoutOf(commit) }, job, outputOf);
      t.equal(output, '. ./changed ./many ./was-file ./was-file/a ./was-folder\n250\nnew', `the ${time} time`);
    }
  });
  t.equal(listed(dataDir, 'setups').length, 1);
});

t.test('names that are not UTF-8 keep their bytes, through setup too', withBubblewrap, async (t) => {
  const repo = new TestRepo();
  const latin1 = (name) => Buffer.concat([Buffer.from(`${repo.dir}/`), Buffer.from(name, 'latin1')]);
  mkdirSync(latin1('d\xfc'));
  for (const name of ['caf\xe8', 'caf\xe9', 'd\xfc/a']) writeFileSync(latin1(name), '');
  repo.commit('Start the project');
  const setup = `mkdir -p "$(printf 'n\\377')/node_modules"; touch "$(printf 'n\\377')/node_modules/b"`;
  const output = await run(t, await executorFor(t), repo, 'LC_ALL=C ls -bd caf* */a */*/b', { setup });
  t.equal(output, 'caf\\350\ncaf\\351\nd\\374/a\nn\\377/node_modules/b\n');
});

t.test('the setup cache', withBubblewrap, async (t) => {
  const repo = new TestRepo({ 'deps.txt': 'a', 'main.js': '1', 'old.txt': '' });
  const dataDir = tempDir();
  let executor = await executorFor(t, { dataDir });
  const recipe = { setup: STAMP, setup_inputs: ['deps.txt'] };
  const stamp = (more) =>
    run(t, executor, repo, 'cat node_modules/stamp; echo spoilt > node_modules/stamp', more ?? recipe);

  const [first, twin] = await Promise.all([stamp(), stamp()]);
  t.match(first, /^[\da-f-]{36}\n$/);
  t.equal(twin, first, 'two runs at once share one setup');
  repo.commit('Change the source', { 'main.js': '2' });
  t.equal(await stamp(), first, 'it outlasts other changes, and a run cannot spoil it');
  await executor.close();
  executor = await executorFor(t, { dataDir });
  t.equal(await stamp(), first, 'and a restart');
  repo.commit('Change an input', { 'deps.txt': 'b' });
  t.not(await stamp(), first, 'but not a change of its inputs');

  const sees = { setup: 'ls > seen', setup_inputs: ['deps.txt'] };
  t.equal(await run(t, executor, repo, 'cat seen', sees), 'deps.txt\nseen\n', 'it sees only what it is keyed by');
  const needsMore = { setup: 'cat main.* > built', setup_inputs: ['deps.txt'] };
  t.equal(await run(t, executor, repo, 'cat built', needsMore), '2', 'unless it fails so, and is keyed by the tree');
  const busy = { setup: 'rm old.txt; echo 3 > main.js; mkdir empty; echo kept > ~/note' };
  t.equal(await run(t, executor, repo, 'ls; cat main.js ~/note', busy), 'deps.txt\nempty\nmain.js\n3\nkept\n');

  await executor.close();
  executor = await executorFor(t, { dataDir, runs: { cache_megabytes: 1 } });
  const large = { setup: `${STAMP}; head -c 700000 /dev/urandom > node_modules/bulk` };
  await stamp(large);
  repo.commit('Change the source again', { 'main.js': '4' });
  const latest = await stamp(large);
  t.equal(listed(dataDir, 'setups').length, 1, 'past its limit, the oldest go');
  t.equal(await stamp(large), latest);
});

t.test("a crash's checkouts are removed, and a live service's are not", async (t) => {
  const [repo, dataDir, beat] = [new TestRepo({ 'a.txt': 'a' }), tempDir(), join(tempDir(), 'pid')];
  const script = `
    import { openLocalRepo } from './test/support/witness-input.js';
    import { openExecutor } from '#src/lab/executor.js';
    const [dataDir, path, command] = process.argv.slice(1);
    const executor = await openExecutor({ dataDir, sandbox: 'none', hidden: [], log: console });
    await executor.withSession(await openLocalRepo('app', { path }), {}, new AbortController().signal, (session) =>
      session.run({ layout: new Map() }, { command, env: {} }));`;
  const args = ['--input-type=module', '--eval', script, dataDir, repo.dir, `echo $$ > ${beat}; exec sleep 600`];
  const other = spawn(process.execPath, args, { stdio: 'inherit' });
  t.teardown(() => other.kill('SIGKILL'));
  const job = await eventually(() => existsSync(beat) && readFileSync(beat, 'utf8').trim());

  const executor = await executorFor(t, { dataDir, sandbox: 'none' });
  t.equal(await run(t, executor, repo, 'cat a.txt'), 'a');
  t.equal(listed(dataDir, 'checkouts').length, 1);
  other.kill('SIGKILL');
  await once(other, 'exit');
  await executorFor(t, { dataDir, sandbox: 'none' });
  t.same(listed(dataDir, 'checkouts'), []);
  const isGone = () =>
    !/State:\s[RS]/.test(existsSync(`/proc/${job}`) ? readFileSync(`/proc/${job}/status`, 'utf8') : '');
  t.ok(await eventually(isGone), 'its job died with it');
});

t.test('with no sandbox, a data folder in the working copy puts nothing uncommitted within reach', async (t) => {
  const repo = new TestRepo({ 'main.js': "console.log(require('never-committed'));\n" });
  putFiles(repo.dir, { 'node_modules/never-committed/index.js': "module.exports = 'found';\n" });
  process.env.XDG_CACHE_HOME = tempDir();
  const executor = await executorFor(t, { dataDir: join(repo.dir, '.loopgate'), sandbox: 'none' });
  t.match(await run(t, executor, repo, 'node main.js'), /Cannot find module 'never-committed'/);
  t.match(await run(t, executor, repo, 'cat where', { setup: 'pwd > where' }), process.env.XDG_CACHE_HOME);
});

t.test('reading reports', withBubblewrap, async (t) => {
  const [repo, executor] = [new TestRepo({ 'a.txt': 'a' }), await executorFor(t)];
  const outside = tempDir({ 'junit.xml': 'private' });
  const read = (junit, command) =>
    run(t, executor, repo, command, {}, (_, { folder }) => new ReportPlace(junit).read(folder));
  const many = await read(
    './**/TEST-*.xml',
    'mkdir -p a/b node_modules; for d in . a/b node_modules; do echo x > $d/TEST-1.xml; done',
  );
  t.same([...many.keys()], ['TEST-1.xml', 'a/b/TEST-1.xml']);
  await t.rejects(read('junit.xml', `ln -s ${outside}/junit.xml .`), /not a regular file/);
  await t.rejects(read('out/junit.xml', `ln -s ${outside} out`), /was not written/);
  await t.rejects(read('junit.xml', 'mkfifo junit.xml'), /not a regular file/);
  await t.rejects(read('junit.xml', 'truncate -s 1G junit.xml'), /over the limit of 32 MiB/);
});
