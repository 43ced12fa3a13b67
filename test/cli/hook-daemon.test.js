import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { json } from 'node:stream/consumers';
import t from 'tap';
import { v7 as uuid } from 'uuid';
import { gitEnv } from '../support/repo.js';
import { BIN } from '../support/service.js';
import { project, service } from './support.js';

const onLinux = { skip: process.platform !== 'linux' && "a window's environment is read from /proc" };
const PLAIN = { PATH: process.env.PATH, ...gitEnv };

/** Processes that are named as Codex's are: a window, and the daemon that runs the hook when its session stops. */
async function stopInNewWindow(cwd, { windowEnv, daemonEnv }) {
  const window = spawn('/bin/sh', ['-c', 'read -r _'], { argv0: 'codex', cwd, env: { ...PLAIN, ...windowEnv } });
  const hook = `'${process.execPath}' '${BIN}' hook codex; :`;
  const options = { argv0: 'codex', cwd, env: { ...PLAIN, ...daemonEnv } };
  const daemon = spawn('/bin/sh', ['-c', hook, 'app-server', '--managed-daemon'], options);
  daemon.stdin.end(JSON.stringify({ session_id: uuid(), turn_id: '1', cwd, last_assistant_message: 'Done.' }));
  const reply = await json(daemon.stdout);
  window.stdin.end();
  await once(window, 'exit');
  return reply;
}

t.test("under Codex's daemon, a session has its own window's goal", onLinux, async (t) => {
  const repo = project();
  const { client, agentEnv } = await service(t, repo);
  await client.pinGoal('g', { criteria: [{ kind: 'tests-pass' }] });
  const gated = { ...agentEnv, LOOPGATE_GOAL: 'g' };

  t.match(await stopInNewWindow(repo.dir, { windowEnv: gated }), { decision: 'block' }, 'after a plain start');
  t.same(await stopInNewWindow(repo.dir, { daemonEnv: gated }), {}, 'an unrelated chat');
  t.equal((await client.getGoal('g')).turns, 1);
  t.match(await stopInNewWindow(repo.dir, { windowEnv: gated }), { decision: 'block' }, 'a second window');
  t.equal((await client.getGoal('g')).turns, 2);
});
