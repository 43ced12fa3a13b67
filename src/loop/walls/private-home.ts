import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, stat, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import {
  CACHE_VARIABLES,
  CACHES,
  PLACE_VARIABLES,
  PROGRAM_HOMES,
  type ProgramHome,
  SETTINGS_FILE,
} from '../../agents/homes.js';
import type { AgentName } from '../../agents/programs.js';
import { removeFolder } from '../../lab/disk.js';
import { foldersAbove } from '../../project/trees/layout.js';
import { keepSignedIn } from './sign-in.js';

export interface HomePlan {
  program: AgentName;
  /** It is made anew for each start, at the same path, since what was installed earlier may point into it. */
  folder: string;
  /** Holds the caches, and the records where those are kept. */
  kept: string;
  keepsRecords: boolean;
  /** Where the owner keeps a place of the home folder. */
  owners(place: string): string;
  /** Paths of the owner's that get no link. */
  hidden: readonly string[];
  /** Caches of the owner's that the program may use in place of its own. */
  shared: readonly string[];
}

export interface PrivateHome {
  env: NodeJS.ProcessEnv;
  writable: string[];
  close(): Promise<void>;
}

// A tool that is new to the machine makes its folder in one of these.
const OPEN_FOLDERS = ['.config', '.local/share', '.local/state', 'Library/Application Support'];

/**
 * A home folder that looks like the owner's, since it links to what is there. But the program's settings are copies, and
 * its caches are its own, so nothing that it writes is read by a program outside the walls.
 */
export async function makePrivateHome(plan: HomePlan, env: NodeJS.ProcessEnv): Promise<PrivateHome> {
  const { folder, owners } = plan;
  const needs = PROGRAM_HOMES[plan.program];
  await removeFolder(folder);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await copySettings(plan, needs);
  const caches = Object.entries(CACHES).filter(([place]) => !plan.shared.includes(owners(place)));
  const records = plan.keepsRecords ? needs.records.filter((place) => !basename(place).includes('.')) : [];
  const kept = await Promise.all([
    ...caches.map(([place, names]) => linkToKept(plan, place, names)),
    ...records.map((place) => linkToKept(plan, place, [])),
  ]);
  const above = [...needs.folders, ...Object.keys(CACHES)].flatMap(foldersAbove);
  await linkToOwners(plan, new Set(['', ...above, ...OPEN_FOLDERS]));
  const signIns = needs.signIn.map((place) => keepSignedIn(owners(place), join(folder, place)));
  const close = async (): Promise<void> => {
    for (const stop of signIns) stop();
  };
  return { env: variablesOf(folder, env), writable: [folder, ...kept], close };
}

async function copySettings({ folder, owners }: HomePlan, { folders, files = [], reads }: ProgramHome): Promise<void> {
  const copied = [...files];
  for (const place of folders) {
    await mkdir(join(folder, place), { recursive: true });
    const names = await readdir(owners(place)).catch(() => []);
    copied.push(...names.filter((name) => SETTINGS_FILE.test(name)).map((name) => join(place, name)));
  }
  for (const place of copied) {
    if ((await stat(owners(place)).catch(() => undefined))?.isFile())
      await copyFile(owners(place), join(folder, place));
  }
  for (const place of reads) await link(owners(place), join(folder, place));
}

/** Each is a writable folder of its own, so the program cannot put a link in its place for the next start to follow. */
async function linkToKept({ folder, kept, owners }: HomePlan, place: string, names: string[]): Promise<string> {
  const own = join(kept, place.replaceAll('/', '-').replace(/^\./, ''));
  await mkdir(own, { recursive: true });
  await mkdir(dirname(join(folder, place)), { recursive: true });
  await link(own, join(folder, place));
  for (const name of names) await link(owners(join(place, name)), join(own, name));
  return own;
}

async function linkToOwners({ folder, owners, hidden }: HomePlan, places: ReadonlySet<string>): Promise<void> {
  for (const place of places) await mkdir(join(folder, place), { recursive: true });
  for (const place of places) {
    const entries = (await readdir(owners(place)).catch(() => [])).map((name) => join(place, name));
    const shown = entries.filter((entry) => !hidden.includes(owners(entry)));
    await Promise.all(shown.map((entry) => link(owners(entry), join(folder, entry))));
  }
}

/** What is there already stays. */
async function link(target: string, path: string): Promise<void> {
  if (!existsSync(target)) return;
  await symlink(target, path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
  });
}

function variablesOf(home: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries([...PLACE_VARIABLES, ...CACHE_VARIABLES].map((name) => [name, undefined])),
    HOME: home,
    // An .npmrc may name another cache, and Java takes the home folder from the system's list of users.
    npm_config_cache: join(home, '.npm'),
    GRADLE_USER_HOME: join(home, '.gradle'),
    MAVEN_OPTS: `${env.MAVEN_OPTS ?? ''} -Duser.home=${home}`.trim(),
    // Claude Code names its entry in the keychain after its folder.
    ...(process.platform === 'darwin' && { CLAUDE_SECURESTORAGE_CONFIG_DIR: env.CLAUDE_CONFIG_DIR }),
  };
}
