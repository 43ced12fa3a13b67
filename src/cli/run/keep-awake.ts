import { type ChildProcess, spawn } from 'node:child_process';

const inhibit = (what: string): string[] => [
  'systemd-inhibit',
  `--what=${what}`,
  '--who=loopgate',
  '--why=loopgate run',
];

/** Programs that keep a machine awake while the command after them runs. Each is tried where the one before fails. */
const HOLDERS: Partial<Record<NodeJS.Platform, string[][]>> = {
  darwin: [['caffeinate', '-i']],
  // Desktops heed `sleep`, and still lock the screen. A remote login may hold only `idle`.
  linux: [inhibit('sleep'), inhibit('idle')],
};

/** Keeps the machine awake during `work`, where it can. It is silent, since a server or a container has no need of it. */
export async function keepingAwake<T>(
  work: () => Promise<T>,
  { platform, env }: Pick<NodeJS.Process, 'platform' | 'env'> = process,
): Promise<T> {
  let holder: ChildProcess | undefined;
  let isWorking = true;
  const hold = ([first, ...others]: string[][]): void => {
    const [program, ...args] = first ?? [];
    if (!program || !isWorking) return;
    // `cat` ends when its input closes, which it does however this process ends. With no terminal, no password is asked for.
    holder = spawn(program, [...args, 'cat'], {
      cwd: '/',
      // An agent could read the holder's environment, so that has no token.
      env: { PATH: env.PATH, DBUS_SYSTEM_BUS_ADDRESS: env.DBUS_SYSTEM_BUS_ADDRESS },
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    holder.on('error', () => {}).on('exit', () => hold(others));
    holder.unref();
  };
  hold(HOLDERS[platform] ?? []);
  try {
    return await work();
  } finally {
    isWorking = false;
    holder?.stdin?.destroy();
  }
}
