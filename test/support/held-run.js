import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from './repo.js';
import { eventually } from './wait.js';

/** A `command` witness whose runs last until `release`, for tests of the run queue. */
export function heldRun(t) {
  const dir = tempDir();
  const [log, gate] = [join(dir, 'started'), join(dir, 'go')];
  const pids = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(Number) : []);
  const release = () => writeFileSync(gate, '');
  t.teardown(release);
  const command = `echo $$ >> ${log}; while [ -d ${dir} ] && [ ! -e ${gate} ]; do sleep 0.05; done`;
  const criterion = { kind: 'witness', source: 'held', subject: 'x' };
  return {
    config: { sandbox: 'none', witnesses: { held: { type: 'command', command } } },
    criterion,
    turn: { claimed_done: true, criterion },
    pids,
    started: (count = 1) => eventually(() => pids().length >= count),
    release,
  };
}

export const ASYNC = { prefer: 'respond-async' };

export async function decisionAt(api, location) {
  const decided = async () => {
    const { status, body } = await api.get(location);
    return status === 200 && body;
  };
  return eventually(decided);
}
