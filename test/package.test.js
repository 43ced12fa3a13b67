import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import t from 'tap';
import { freePort, mockServer } from './support/mock.js';
import { putFiles, TestRepo } from './support/repo.js';
import { apiAt } from './support/service.js';
import { eventually } from './support/wait.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json')));

// A user's project with the packed files installed. It can reach only the dependencies that the package declares.
const project = new TestRepo({ 'package.json': '{"type":"module"}', '.gitignore': 'node_modules\n' });
const installed = join(project.dir, 'node_modules/loopgate');
mkdirSync(installed, { recursive: true });
const packed = await execa('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', installed], {
  cwd: ROOT,
});
await execa('tar', ['-xzf', packed.stdout.split('\n').at(-1), '--strip-components=1'], { cwd: installed });
for (const name of [...Object.keys(manifest.dependencies), '@types/node']) {
  const link = join(project.dir, 'node_modules', name);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules', name), link);
}

async function start(t, args, env) {
  const port = await freePort();
  putFiles(project.dir, { 'loopgate.yaml': `listen: { port: ${port} }\nstore: memory\n` });
  const child = execa(process.execPath, args, { cwd: project.dir, env, reject: false, stderr: 'inherit' });
  t.teardown(() => child.kill('SIGKILL'));
  const api = apiAt(`http://127.0.0.1:${port}`);
  await eventually(() => api.get('/readyz').catch(() => false));
  return api;
}

t.test('the packed command serves the API and the dashboard, and plays the demo', async (t) => {
  const bin = join(installed, manifest.bin.loopgate);
  const api = await start(t, [bin, 'serve']);
  for (const path of ['/', '/assets/main.js', '/docs', '/bench']) t.equal((await api.get(path)).status, 200, path);
  t.match((await execa(process.execPath, [bin, 'demo'], { cwd: project.dir })).stdout, /NOT_YET.*NOT_YET.*WITNESSED/s);
  t.notOk(existsSync(join(installed, 'test')));
});

t.test("the docs' example of embedding works as it is printed", async (t) => {
  const [, example] = /```js\n(import \{ createService.*?)```/s.exec(
    readFileSync(join(installed, 'docs/library.md'), 'utf8'),
  );
  let deployed = { body: 'another' };
  const staging = await mockServer(t, () => deployed);
  putFiles(project.dir, { 'gate.js': example });
  const api = await start(t, ['gate.js'], { STAGING_URL: staging.url });
  const criterion = { kind: 'witness', source: 'staging', subject: 'deployed' };
  const judge = async () => (await api.post('/adjudicate', { claimed_done: true, criterion })).body;
  t.match(await judge(), { verdict: 'NOT_YET', summary: 'Staging runs another commit.' });
  deployed = { body: project.base };
  t.match(await judge(), { verdict: 'WITNESSED', witness: 'deployed' });
});

t.test('the imports have their types', async (t) => {
  const program = `import { adjudicate, advanceLane, compareLoops, createService, type Decision, defaultBenchCorpus, LoopgateClient, newLane } from 'loopgate';
    export const rate: number = (await compareLoops(defaultBenchCorpus())).naive.false_done_rate;
    export const decision: Decision = await new LoopgateClient({ url: '' }).adjudicate({ claimed_done: true });
    export const streak: number = advanceLane(newLane('a'), { actionable: true }, { time: '', escalationId: '' }).lane.streak;
    await createService({ store: 'memory' }, { witnesses: { mine: (_request, { commit }) => ({ outcome: 'not_yet', detail: commit }) } });
    // @ts-expect-error: no such outcome
    await adjudicate({ claimed_done: true }, () => ({ outcome: 'maybe' }));
    // @ts-expect-error: no such key
    await createService({ repo: 'app' });`;
  putFiles(project.dir, { 'program.ts': program });
  const args = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', 'program.ts'];
  t.match(await execa(join(ROOT, 'node_modules/.bin/tsc'), args, { cwd: project.dir, reject: false }), {
    exitCode: 0,
    stdout: /^$/,
  });
});

t.test('the package holds every file of the plugins', async (t) => {
  for (const folder of ['plugins', '.claude-plugin']) {
    const filesAt = (top) => readdirSync(join(top, folder), { recursive: true }).sort();
    t.same(filesAt(installed), filesAt(ROOT), folder);
  }
});
