import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

interface Process {
  pid: number;
  parent: number;
  group: number;
  /** Tells a process from a later one that got the same pid. */
  started: string;
}

const WATCH_MS = 1000;
const GRACE_MS = 3000;

/**
 * A group leader and all that it starts. Agents put their shells in groups of their own, which a signal to the
 * leader's group would miss, so descendants are noted while their parents still live.
 */
export class ProcessTree {
  private known = new Map<number, string>();
  private readonly watcher = setInterval(() => void this.survey(), WATCH_MS);

  constructor(private readonly leader: number) {}

  /** Asks every process to end, and kills those that have not after a moment. */
  async end(): Promise<void> {
    clearInterval(this.watcher);
    let alive = await this.survey();
    this.signal(alive, 'SIGTERM');
    for (const deadline = Date.now() + GRACE_MS; alive.length > 0 && Date.now() < deadline; ) {
      await sleep(50);
      alive = await this.survey();
    }
    this.signal(alive, 'SIGKILL');
  }

  private signal(pids: readonly number[], signal: NodeJS.Signals): void {
    for (const target of [-this.leader, ...pids]) {
      try {
        process.kill(target, signal);
      } catch {
        // It has ended already.
      }
    }
  }

  private async survey(): Promise<number[]> {
    const all = process.platform === 'linux' ? readProc() : await askPs();
    const members = new Set(all.filter((one) => one.group === this.leader || this.known.get(one.pid) === one.started));
    // A Set's iteration reaches what is added on the way, so this finds every generation.
    for (const { pid } of members) {
      for (const other of all) if (other.parent === pid || other.group === pid) members.add(other);
    }
    this.known = new Map([...members].map(({ pid, started }) => [pid, started]));
    return [...this.known.keys()];
  }
}

// Small containers have no `ps`.
function readProc(): Process[] {
  return readdirSync('/proc').flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    try {
      const stat = readFileSync(`/proc/${name}/stat`, 'latin1');
      const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      if (state === 'Z') return [];
      return [{ pid: Number(name), parent: Number(parent), group: Number(group), started: String(rest[16]) }];
    } catch {
      return [];
    }
  });
}

async function askPs(): Promise<Process[]> {
  const listing = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,pgid=,lstart=']).catch(() => undefined);
  return (listing?.stdout.trim().split('\n') ?? []).map((row) => {
    const [pid, parent, group, ...started] = row.trim().split(/\s+/);
    return { pid: Number(pid), parent: Number(parent), group: Number(group), started: started.join(' ') };
  });
}
