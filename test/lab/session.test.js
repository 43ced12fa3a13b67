import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { executorFor, withBubblewrap } from '../support/claims.js';
import { putFiles, TestRepo, tempDir } from '../support/repo.js';
import { eventually } from '../support/wait.js';
import { inSession } from './support.js';

const repo = new TestRepo({ 'a.txt': 'a' });
const HOUR = 3_600_000;

t.test('runs go side by side in a sandbox, and end with their session', withBubblewrap, async (t) => {
  const dataDir = tempDir();
  const executor = await executorFor(t, { dataDir, runs: { side_by_side: 1 } });
  const checkouts = join(dataDir, 'runs/0/checkouts');
  const started = () => readdirSync(checkouts).filter((job) => existsSync(join(checkouts, job, 'checkout/started')));
  let endless;
  await inSession(t, executor, repo, {}, async ({ session, run }) => {
    t.ok(session.isolated);
    endless = run('touch started; sleep 600').catch(({ message }) => message);
    const second = run('touch started; while [ ! -e done ]; do sleep 0.05; done');
    await eventually(() => started().length === 2);
    const third = run('cat a.txt');
    for (const job of started()) putFiles(join(checkouts, job, 'checkout'), { done: '' });
    t.has(await second, { exitCode: 0 });
    t.has(await third, { exitCode: 0, output: 'a' }, 'the third takes its place');
  });
  t.match(await endless, /no longer needs/);
  t.same(readdirSync(checkouts), []);
});

t.test('with no sandbox they go one at a time', async (t) => {
  const executor = await executorFor(t, { sandbox: 'none', runs: { side_by_side: 4 } });
  const log = join(tempDir(), 'log');
  await inSession(t, executor, repo, {}, async ({ session, run }) => {
    t.notOk(session.isolated);
    await Promise.all([1, 2].map(() => run(`echo in >> ${log}; sleep 0.3; echo out >> ${log}`)));
    t.equal((await run(`xargs < ${log}`)).output, 'in out in out\n');
  });
});

t.test('the memo is shared through the data folder, within its lifetimes and size', async (t) => {
  const options = { dataDir: tempDir(), sandbox: 'none', runs: { cache_megabytes: 1 } };
  const [one, other] = [await executorFor(t, options), await executorFor(t, options)];
  await inSession(t, one, repo, {}, async ({ session: { memo } }) => {
    await memo.set('../run', { cases: ['é'] }, 3 * HOUR);
    await memo.set('expired', 1, -1);
    t.equal(await memo.get('expired'), undefined);
    await memo.set('soon', 'a'.repeat(20_000), HOUR);
    await memo.set('later', 'b'.repeat(20_000), 2 * HOUR);
  });
  await inSession(t, other, repo, {}, async ({ session: { memo } }) => {
    t.same(await memo.get('../run'), { cases: ['é'] });
    t.same([await memo.get('soon'), (await memo.get('later')).length], [undefined, 20_000]);
    const results = join(options.dataDir, 'runs/results');
    putFiles(results, Object.fromEntries(readdirSync(results).map((name) => [name, '{"cut'])));
    t.equal(await memo.get('later'), undefined, 'a damaged value is no value');
  });
});

t.test('an outage is a setup that has worked, and fails now whatever the cache holds', async (t) => {
  const options = { dataDir: tempDir(), sandbox: 'none' };
  const registry = tempDir();
  const ask = async (question) =>
    inSession(t, await executorFor(t, options), repo, { setup: `cat ${registry}/up` }, async ({ session }) =>
      question(session, await session.layoutOf(repo.base)),
    );
  t.match(await ask((session, base) => session.prepare(base)), { failure: { exitCode: 1 } });
  t.equal(await ask((session, base) => session.setupOutage(base)), undefined);
  putFiles(registry, { up: '' });
  await ask(async (session, base) => {
    await session.prepare(base);
    t.equal(await session.setupOutage(base), undefined);
    putFiles(registry, { up: null });
    t.match(await session.setupOutage(base), { exitCode: 1, output: /No such file/ });
  });
  t.match(await ask((session) => session.setupOutage(new Map())), { exitCode: 1 }, 'another process knows it too');
});
