import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, isAbsolute } from 'node:path';
import { CREDENTIALS, KEYCHAINS, PROGRAM_HOMES } from '../../agents/homes.js';
import type { AgentName } from '../../agents/programs.js';
import { findToolchains, isWithin } from '../../lab/sandbox/toolchains.js';
import { unlessThrown } from '../../support/errors.js';

// Whoever can connect to one of these can have a command run outside the walls.
const SERVICE_SOCKETS = [
  ...['/run/user', '/run/dbus', '/run/systemd/private', '/run/screen', '/run/snapd.socket', '/run/WSL'],
  ...['/var/run/docker.sock', '/run/podman', '/run/containerd', '/run/libvirt'],
];

export function realPathOf(path: string): string {
  return unlessThrown(() => realpathSync.native(path)) ?? path;
}

/** What a preset must not read: the owner's credentials, the other programs' sign-ins, and every program's records. */
export function ownersSecrets(
  owners: (place: string) => string,
  env: NodeJS.ProcessEnv,
  program?: AgentName,
): string[] {
  const ofPrograms = Object.entries(PROGRAM_HOMES).flatMap(([name, { records, signIn, files = [] }]) =>
    name === program ? records : [...records, ...signIn, ...files],
  );
  const usesKeychain = program && PROGRAM_HOMES[program].usesKeychain;
  const places = [...CREDENTIALS.filter((place) => !(usesKeychain && place === KEYCHAINS)), ...ofPrograms];
  const named = [env.XDG_RUNTIME_DIR, env.SSH_AUTH_SOCK].filter((path) => path !== undefined && isAbsolute(path));
  return [...places.map(owners), ...SERVICE_SOCKETS, ...(named as string[])];
}

/** A version manager may put a link on the PATH that lies in a hidden folder. */
export function pathWithoutLinks({ PATH = '' }: NodeJS.ProcessEnv): string {
  return PATH.split(delimiter)
    .map((folder) => (isAbsolute(folder) ? realPathOf(folder) : folder))
    .join(delimiter);
}

/** For loopgate's own programs, such as git. An agent can write to a folder of the checkout, such as `.venv/bin`. */
export function pathWithCheckoutLast({ PATH = '' }: NodeJS.ProcessEnv, root: string): string {
  const isInside = (folder: string): boolean => !isAbsolute(folder) || isWithin(root, realPathOf(folder));
  return PATH.split(delimiter)
    .toSorted((a, b) => Number(isInside(a)) - Number(isInside(b)))
    .join(delimiter);
}

/** A program with a temporary folder of its own does not see the machine's, where tools can be installed too. */
export function toolsInTemp(env: NodeJS.ProcessEnv, home: string): string[] {
  // The programs in a `.bin` are links to the packages beside it.
  const tools = findToolchains(env, home).folders.map((path) => path.replace(/(?<=\/node_modules)\/\.bin$/, ''));
  return [home, ...tools].filter((path) => path.startsWith('/tmp/'));
}

/** loopgate's own files, with its libraries and Node. A project that has it among its packages keeps the others writable. */
export function installation(workFolder: string): string[] {
  const own = realPathOf(dirname(createRequire(import.meta.url).resolve('loopgate/package.json')));
  const packages = /^.*?\/node_modules(?=\/)/.exec(own)?.[0];
  const paths = packages && !isWithin(workFolder, packages) ? [packages] : [own, `${own}/node_modules`];
  // Work on loopgate itself must be able to build it.
  return [...(own === workFolder ? [] : paths), process.execPath];
}
