import { execFile, spawnSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import t from 'tap';
import { TestRepo } from '../support/repo.js';
import { spawnService } from '../support/service.js';

const repo = new TestRepo({ 'a.js': 'one();\n' });
const honest = repo.commit('fix: call two', { 'a.js': 'two();\n' });
const files = Array.from({ length: 40 }, (_, n) => `d${n}/f.js`);
repo.commit('Add files', Object.fromEntries(files.map((file, n) => [file, `f(${n});\n`])));
const untrue = repo.commit(
  'fix: mend them all',
  Object.fromEntries(files.map((file, n) => [file, `// mended\nf(${n});\n`])),
);
const api = await spawnService(t, { repos: { app: { path: repo.dir } } });
const verdictOn = async (head_ref) => (await api.post('/adjudicate', { claimed_done: true, head_ref })).body.verdict;

/** The verdicts that the false claim gets while `mischief` goes on. */
async function verdictsDuring(mischief) {
  const verdicts = new Set();
  let isOver = false;
  const loops = [1, 2, 3].map(async () => {
    while (!isOver) verdicts.add(await verdictOn(untrue));
  });
  await mischief();
  isOver = true;
  await Promise.all(loops);
  return [...verdicts].filter((verdict) => verdict !== 'NOT_YET' && verdict !== 'REFUSED');
}

async function recovers(t) {
  t.same(
    [await verdictOn(honest), await verdictOn(untrue), (await api.get('/readyz')).status],
    ['WITNESSED', 'NOT_YET', 200],
  );
}

t.test('git killed in the middle of requests', async (t) => {
  let killed = 0;
  const killChildren = async () => {
    for (let tries = 0; killed < 20 && tries < 2000; tries++) {
      await sleep(15);
      if (spawnSync('pkill', ['-KILL', '-P', String(api.pid), '-x', 'git']).status === 0) killed += 1;
    }
  };
  t.same([await verdictsDuring(killChildren), killed], [[], 20]);
  await recovers(t);
});

t.test('the repository repacked in the middle of requests', async (t) => {
  const repack = async () => {
    for (let round = 0; round < 5; round++) {
      repo.commit('Churn', { churn: String(round) });
      await promisify(execFile)('git', ['gc', '--quiet', '--prune=now'], { cwd: repo.dir });
    }
  };
  t.same(await verdictsDuring(repack), []);
  await recovers(t);
});

t.test('the repository removed in the middle of requests, and put back', async (t) => {
  const remove = async () => {
    await sleep(50);
    renameSync(repo.dir, `${repo.dir}-gone`);
    await sleep(100);
  };
  t.same(await verdictsDuring(remove), []);
  t.same([await verdictOn('HEAD'), (await api.get('/readyz')).status], ['REFUSED', 503]);
  renameSync(`${repo.dir}-gone`, repo.dir);
  await recovers(t);
});
