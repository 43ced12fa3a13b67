import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import t from 'tap';
import { isOutOfMemory, workerPool } from '#src/support/worker-pool.js';
import { tempDir } from '../support/repo.js';

const JOBS = `export function job(what) {
  const kept = [];
  while (what === 'spin' || what === 'hoard') if (what === 'hoard') kept.push(new Array(10_000).fill(kept.length));
  if (what === 'throw') throw new Error('broken');
  return what;
}`;
const module = pathToFileURL(join(tempDir({ 'jobs.mjs': JOBS }), 'jobs.mjs')).href;

t.test('a job that throws, hoards memory or is stopped harms no other job', async (t) => {
  const run = workerPool(module, 'job', 32);
  const stop = new AbortController();
  const spinning = run('spin', stop.signal);
  t.same(await Promise.all([run(1), run(2)]), [1, 2], 'no job waits behind another');
  await t.rejects(run('throw'), /broken/);
  t.ok(await run('hoard').catch(isOutOfMemory));
  stop.abort();
  await t.rejects(spinning, { name: 'AbortError' });
  await t.rejects(run(3, stop.signal), { name: 'AbortError' });
  t.equal(await run(4), 4);
});

t.test('a process lives while a job runs, and an idle pool holds nothing open', async (t) => {
  const program = `import { workerPool } from '${import.meta.resolve('#src/support/worker-pool.js')}';
    const run = workerPool('${module}', 'job');
    const stopped = new Promise((resolve) => process.on('worker', (worker) => worker.once('exit', resolve)));
    console.log(await Promise.all([run(1), run(2)]), await run(3));
    await run('spin', AbortSignal.timeout(100)).catch(() => {});
    // The stopped thread has its ports until it has ended.
    await stopped;
    await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
    console.log(await run(4), process.getActiveResourcesInfo().filter((name) => /Port|Worker|Timeout/.test(name)));`;
  const { stdout } = await execa(process.execPath, ['--input-type=module', '--eval', program]);
  t.equal(stdout, '[ 1, 2 ] 3\n4 []');
});
