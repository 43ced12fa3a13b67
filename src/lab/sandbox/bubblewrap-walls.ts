import { existsSync } from 'node:fs';
import { mkdir, mkdtemp } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { removeFolder } from '../disk.js';
import { isWithin } from './toolchains.js';
import { type Confined, type Launch, type PathRule, rulesOf, type Walls } from './walls.js';

// With these root can still install a package. It cannot take a mount away.
const ROOT_KEEPS = [
  'CHOWN',
  'DAC_OVERRIDE',
  'FOWNER',
  'FSETID',
  'KILL',
  'SETUID',
  'SETGID',
  'SETFCAP',
  'NET_BIND_SERVICE',
];
// A failed set-up exits 1 as a failed command does, so the first process inside leaves a sign.
const SIGN_AND_START = ': > "$0" && exec "$@"';

export async function confineInBubblewrap(launch: Launch, walls: Walls, scratch: string): Promise<Confined> {
  const folder = await mkdtemp(join(scratch, 'walls-'));
  const [tmp, signs] = [join(folder, 'tmp'), join(folder, 'signs')];
  await Promise.all([mkdir(tmp), mkdir(signs)]);
  const rules = await rulesOf({ ...walls, writable: [...walls.writable, signs] });
  const caps = walls.keepsMachine && process.getuid?.() === 0 ? ROOT_KEEPS : [];
  const args = [
    ...['--unshare-pid', '--cap-drop', 'ALL', ...caps.flatMap((cap) => ['--cap-add', `CAP_${cap}`])],
    ...(walls.keepsMachine
      ? ['--dev-bind', '/', '/', ...pinsOf(rules).flatMap((path) => ['--dev-bind', path, path])]
      : ['--unshare-ipc', '--ro-bind', '/', '/', '--dev', '/dev', '--bind', tmp, '/tmp']),
    ...['--proc', '/proc', ...rules.flatMap(mountOf)],
    ...rules.flatMap(({ path, access, isFolder }) => (access === 'hidden' && isFolder ? ['--remount-ro', path] : [])),
    ...['--chdir', launch.cwd],
  ];
  const sign = join(signs, 'started');
  return {
    command: ['bwrap', ...args, '/bin/sh', '-c', SIGN_AND_START, sign, ...launch.command],
    cwd: launch.cwd,
    env: walls.keepsMachine ? launch.env : { ...launch.env, TMPDIR: '/tmp' },
    hasStarted: () => existsSync(sign),
    close: () => removeFolder(folder),
  };
}

function mountOf({ path, access, isFolder }: PathRule): string[] {
  if (access !== 'hidden') return [access === 'writable' ? '--bind' : '--ro-bind', path, path];
  return isFolder ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

/** A folder above a hidden one could be renamed, and the next start would then hide nothing. A mount point cannot be. */
function pinsOf(rules: readonly PathRule[]): string[] {
  const outermost = rules.filter((rule) => !rules.some((other) => other !== rule && isWithin(other.path, rule.path)));
  const pins = new Set<string>();
  for (const { path } of outermost) {
    for (let above = dirname(path); above !== '/'; above = dirname(above)) pins.add(above);
  }
  return [...pins].sort((a, b) => a.length - b.length);
}
