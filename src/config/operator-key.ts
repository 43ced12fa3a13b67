import { randomBytes } from 'node:crypto';
import { constants, copyFileSync, existsSync, linkSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeDataFolder } from '../support/data-folder.js';
import { messageOf, SetupError } from '../support/errors.js';
import { writeWhole } from '../support/whole-file.js';

export function keyFileIn(dataDir: string): string {
  return join(dataDir, 'operator.key');
}

/** The operator's key of a service with no tokens, if one has been made in this `data_dir`. */
export function readKey(dataDir: string): string | undefined {
  const file = keyFileIn(dataDir);
  if (!existsSync(file)) return undefined;
  const key = explained(file, 'read', () => readFileSync(file, 'utf8').trim());
  if (/^[!-~]{16,}$/.test(key)) return key;
  throw new SetupError(`${file} does not hold a key. Remove it, and a new one is made.`);
}

/** Makes the key where there is none. Processes that race all get the same one. */
export function ensureKey(dataDir: string): string {
  const key = readKey(dataDir);
  if (key) return key;
  const file = keyFileIn(dataDir);
  explained(file, 'written', () => {
    makeDataFolder(dataDir);
    writeWhole(file, `${randomBytes(24).toString('hex')}\n`, placeOnce, { mode: 0o600, flag: 'wx', flush: true });
  });
  return ensureKey(dataDir);
}

/** A link, unlike a rename, never replaces a file, and nobody sees it half written. */
function placeOnce(draft: string, file: string): void {
  try {
    linkSync(draft, file);
  } catch {
    // Some file systems have no links.
    if (!existsSync(file)) copyFileSync(draft, file, constants.COPYFILE_EXCL);
  }
}

function explained<T>(file: string, verb: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new SetupError(`The operator's key ${file} cannot be ${verb}: ${messageOf(error)}.`);
  }
}
