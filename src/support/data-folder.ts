import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

/** Makes a folder for the service's own files, which git then ignores. */
export function makeDataFolder(folder: string): void {
  const isNew = mkdirSync(folder, { recursive: true }) !== undefined;
  // A folder that was there already, such as the checkout itself, may hold files that git should see.
  if (isNew || basename(folder) === '.loopgate') writeFileSync(join(folder, '.gitignore'), '*\n');
}
