import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Confined } from './walls.js';

// SIGTERM ends bubblewrap at once, so a shell outside waits for the exit code from a shell inside. The line before that
// code says that the walls stand: a failed set-up exits 1 as a failed command does. Neither shell may add words
// of its own, such as "Terminated", to the program's.
const OUTSIDE = `trap : TERM INT HUP; exec 3>&1 5>&2 2>/dev/null
"$@" 4>&1 >&3 2>&5 3>&- 5>&- | { trap '' TERM INT HUP; read -r _ && : >"$0" && read -r code; exit "\${code:-1}"; }
exit $?`;
const INSIDE = `trap : TERM INT HUP; cd "$1" && shift && echo >&4 || exit
exec 3>&2 2>/dev/null; (exec "$@" 2>&3 3>&- 4>&-); echo $? >&4`;

/**
 * The command that runs a program behind `walls`, which are the words of another that builds them. It lasts as long as
 * the program does, even after SIGTERM. `folder` is one that the program cannot write.
 */
export function watched(
  walls: readonly string[],
  program: readonly string[],
  { cwd, folder }: { cwd: string; folder: string },
): Pick<Confined, 'command' | 'hasStarted'> {
  const sign = join(folder, 'started');
  return {
    command: ['/bin/sh', '-c', OUTSIDE, sign, ...walls, '/bin/sh', '-c', INSIDE, 'sh', cwd, ...program],
    hasStarted: () => existsSync(sign),
  };
}
