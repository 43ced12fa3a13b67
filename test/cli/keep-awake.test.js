import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { keepingAwake } from '#src/cli/run/keep-awake.js';
import { hasEnded } from '../support/program.js';
import { tempDir } from '../support/repo.js';
import { eventually } from '../support/wait.js';
import { FIX, loopgate, project, scriptedAgent } from './support.js';

/** Stand-ins that note their words, and then run the last of them. `first` may make them fail before that. */
function standIns(first = '') {
  const script = `#!/bin/sh\ncd "$(dirname "$0")"; echo "\${0##*/} $*$LOOPGATE_TOKEN" >> calls\n${first}
echo $$ > draft; mv draft pid; for last; do :; done; exec "$last"\n`;
  const dir = tempDir({ caffeinate: script, 'systemd-inhibit': script });
  for (const name of ['caffeinate', 'systemd-inhibit']) chmodSync(join(dir, name), 0o755);
  const read = (name) => readFileSync(join(dir, name), 'utf8').trim();
  const pidFile = join(dir, 'pid');
  return {
    env: { PATH: `${dir}:${process.env.PATH}` },
    pidFile,
    pid: () => Number(read('pid')),
    calls: () => read('calls'),
  };
}

const INHIBIT = (what) => `systemd-inhibit --what=${what} --who=loopgate --why=loopgate run cat`;

for (const [platform, first, calls] of [
  ['darwin', '', ['caffeinate -i cat']],
  ['linux', '', [INHIBIT('sleep')]],
  ['linux', '[ "$1" = --what=idle ] || exit 1', [INHIBIT('sleep'), INHIBIT('idle')]],
]) {
  t.test(`on ${platform}, ${calls.at(-1)} lasts as long as the work`, async (t) => {
    const holder = standIns(first);
    const work = async () => {
      await eventually(() => existsSync(holder.pidFile));
      t.notOk(await hasEnded(holder.pid()));
    };
    await keepingAwake(work, { platform, env: { ...holder.env, LOOPGATE_TOKEN: 'secret' } });
    await eventually(() => hasEnded(holder.pid()));
    t.same(holder.calls().split('\n'), calls);
  });
}

t.test('the work is done where there is no such program', async (t) => {
  for (const platform of ['darwin', 'linux', 'aix'])
    t.equal(await keepingAwake(async () => 'done', { platform, env: { PATH: tempDir() } }), 'done');
});

const RUN = ['run', '--criterion', 'tests-pass', '--prompt', 'Multiply by quantity.'];

t.test('the holder ends with a run that is killed outright', async (t) => {
  const holder = standIns();
  const agent = scriptedAgent(`until [ -f ${holder.pidFile} ]; do sleep 0.1; done; kill -9 $PPID`);
  t.equal((await loopgate(project().dir, [...RUN, ...agent.command], holder)).code, null);
  await t.resolves(eventually(() => hasEnded(holder.pid())));
});

t.test('a holder that fails is not heard of', async (t) => {
  const holder = standIns('echo Failed to inhibit >&2; exit 1');
  const { code, stdout, stderr } = await loopgate(project().dir, [...RUN, ...scriptedAgent(FIX).command], holder);
  t.equal(code, 0);
  t.match(holder.calls(), / cat$/);
  t.notMatch(stdout + stderr, /inhibit|awake/i);
});
