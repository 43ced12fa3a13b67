import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import t from 'tap';
import { listFromPs, listProcesses } from '#src/support/processes.js';
import { needs } from '../support/needs.js';

const hasPs = spawnSync('sh', ['-c', 'command -v ps']).status === 0;

for (const [list, options] of [
  [listProcesses, {}],
  [listFromPs, needs('ps', hasPs)],
]) {
  t.test(`${list.name} knows a process for as long as it lives`, options, async (t) => {
    const child = spawn('sh', ['-c', 'echo; read _', 'a) b'], { detached: true });
    t.teardown(() => child.kill());
    await once(child.stdout, 'data');
    const find = async () => (await list()).find(({ pid }) => pid === child.pid);
    const { parent, group, user, words, started, startedAt } = await find();
    t.same([parent, group, user], [process.pid, child.pid, process.getuid()]);
    t.same(words, ['sh', '-c', 'echo;', 'read', '_', 'a)', 'b']);
    t.ok(Math.abs(Date.now() - startedAt) < 600_000, 'it began lately');
    t.equal((await find()).started, started);
    child.stdin.end();
    await once(child, 'exit');
    t.equal(await find(), undefined);
  });
}
