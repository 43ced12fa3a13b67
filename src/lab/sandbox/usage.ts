import { readdir, readlink, stat } from 'node:fs/promises';
import { readNow, readProcess } from '../../support/processes.js';

export interface Usage {
  isOverMemory: boolean;
  processes: number;
}

const RESIDENT = ['RssAnon', 'RssShmem', 'VmSwap'];
// A page that several processes share is divided among them.
const PROPORTIONAL = ['Pss_Anon', 'Pss_Shmem', 'SwapPss'];
const SHARED_MEMFD_MAPPING = /^\S+ ...s \S+ \S+ (\d+) +\/memfd:.*\n(?:.*\n)*?Pss: +(\d+)/gm;

/** Counts the memory that the processes hold themselves, each page once, and not the files on disk that they map. */
export async function usageOf(proc: string, pids: readonly string[], limitMegabytes: number): Promise<Usage> {
  const limit = limitMegabytes * 1024;
  // The exact figure takes a walk of every page and descriptor, so it is worked out only near the limit.
  const isOverMemory = upperBound(proc, pids) > limit && (await kilobytesHeld(proc, pids)) > limit;
  return { isOverMemory, processes: pids.length };
}

function upperBound(proc: string, pids: readonly string[]): number {
  const machine = readNow('/proc/meminfo');
  let kilobytes = sumOf(machine, ['Shmem', 'SwapTotal']) - sumOf(machine, ['SwapFree']);
  for (const pid of pids) kilobytes += sumOf(readNow(`${proc}/${pid}/status`), RESIDENT);
  return kilobytes;
}

async function kilobytesHeld(proc: string, pids: readonly string[]): Promise<number> {
  const memfds = await openMemfds(proc, pids);
  let kilobytes = [...memfds.values()].reduce((sum, size) => sum + size, 0);
  for (const pid of pids) {
    const rollup = await readProcess(proc, pid, 'smaps_rollup');
    // A process can keep its pages from being read, and old kernels do not tell them apart.
    if (rollup.includes('Pss_Anon:')) kilobytes += sumOf(rollup, PROPORTIONAL);
    else kilobytes += sumOf(await readProcess(proc, pid, 'status'), RESIDENT);
    if (memfds.size === 0) continue;
    for (const [, inode, size] of (await readProcess(proc, pid, 'smaps')).matchAll(SHARED_MEMFD_MAPPING)) {
      if (memfds.has(Number(inode))) kilobytes -= Number(size);
    }
  }
  return kilobytes;
}

/** Kilobytes by inode. What is written to a memfd is in memory, though no process maps it. */
async function openMemfds(proc: string, pids: readonly string[]): Promise<Map<number, number>> {
  const memfds = new Map<number, number>();
  for (const folder of pids.map((pid) => `${proc}/${pid}/fd`)) {
    for (const link of (await readdir(folder).catch(() => [])).map((name) => `${folder}/${name}`)) {
      if (!(await readlink(link).catch(() => '')).startsWith('/memfd:')) continue;
      const stats = await stat(link).catch(() => undefined);
      if (stats) memfds.set(stats.ino, stats.blocks / 2);
    }
  }
  return memfds;
}

function sumOf(table: string, names: readonly string[]): number {
  const rows = [...table.matchAll(/^(\w+):\s+(\d+) kB$/gm)];
  return rows.reduce((sum, [, name = '', size]) => sum + (names.includes(name) ? Number(size) : 0), 0);
}
