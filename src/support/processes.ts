import { readdir, readFile } from 'node:fs/promises';

/** The ids in a proc file system. None where the system has no such thing. */
export async function processesIn(proc: string): Promise<string[]> {
  return (await readdir(proc).catch(() => [])).filter((name) => /^\d+$/.test(name));
}

/** Empty where the process has ended meanwhile, or is another user's. */
export function readProcess(proc: string, pid: string, file: string): Promise<string> {
  return readFile(`${proc}/${pid}/${file}`, 'latin1').catch(() => '');
}

/** The processes that carry a mark in their environment, as those do that left their group. */
export async function marked(mark: string): Promise<string[]> {
  const pids = await processesIn('/proc');
  const environments = await Promise.all(pids.map((pid) => readProcess('/proc', pid, 'environ')));
  return pids.filter((_, index) => environments[index]?.includes(mark));
}

/** Ends a process group, and where there is a /proc, the marked processes that left it. */
export async function endGroup(leader: number | undefined, mark: string): Promise<void> {
  if (!leader) return;
  kill(-leader);
  for (const pid of await marked(mark)) kill(Number(pid));
}

export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}
