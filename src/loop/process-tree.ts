import { type ChildProcess, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { kill, listProcesses } from '../support/processes.js';

const WATCH_MS = 1000;
const GRACE_MS = 3000;
// Its input closes with no line only when this process is killed outright, and so cannot end the agent itself.
const WATCHDOG = `read -r _ && exit
kill -s TERM -- "-$0"; tries=0
while [ $((tries += 1)) -le 60 ] && kill -s 0 -- "-$0"; do sleep 0.05; done
kill -s KILL -- "-$0"; exec "$@"`;

/**
 * A group leader and all that it starts. Agents put their shells in groups of their own, which a signal to the
 * leader's group would miss, so descendants are noted while their parents still live.
 */
export class ProcessTree {
  private known = new Map<number, string>();
  private readonly watcher = setInterval(() => void this.refresh(), WATCH_MS);

  private readonly watchdog: ChildProcess;

  /** `ifKilled` is a command that is run once the group has ended, should this process be killed. */
  constructor(
    private readonly leader: number,
    ifKilled: readonly string[] = [],
  ) {
    const how = { cwd: '/', env: { PATH: process.env.PATH }, detached: true };
    this.watchdog = spawn('/bin/sh', ['-c', WATCHDOG, String(leader), ...ifKilled], {
      ...how,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.watchdog.on('error', () => {}).stdin?.on('error', () => {});
  }

  /** Asks every process to end, and kills those that have not after a moment. */
  async end(): Promise<void> {
    clearInterval(this.watcher);
    let alive = await this.refresh();
    this.signal(alive, 'SIGTERM');
    for (const deadline = Date.now() + GRACE_MS; alive.length > 0 && Date.now() < deadline; ) {
      await sleep(50);
      alive = await this.refresh();
    }
    this.signal(alive, 'SIGKILL');
    this.watchdog.stdin?.end('\n');
  }

  private signal(pids: readonly number[], signal: NodeJS.Signals): void {
    for (const target of [-this.leader, ...pids]) kill(target, signal);
  }

  private async refresh(): Promise<number[]> {
    const all = await listProcesses();
    const members = new Set(all.filter((one) => one.group === this.leader || this.known.get(one.pid) === one.started));
    // A Set's iteration reaches what is added on the way, so this finds every generation.
    for (const { pid } of members) {
      for (const other of all) if (other.parent === pid || other.group === pid) members.add(other);
    }
    this.known = new Map([...members].map(({ pid, started }) => [pid, started]));
    return [...this.known.keys()];
  }
}
