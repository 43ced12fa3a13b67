import { statfs } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { stateFolder } from '../../config/data-dir.js';
import { isDiskFull, messageOf, SetupError } from '../../support/errors.js';
import type { Session } from '../session.js';

const LEAST_BYTES = 2 ** 20;
const WAY_ON = 'Free some space, and run the same command again: no work is lost.';

/** The error to end a run with, where a disk that it writes to is full, or `error` says so. */
export async function fullDisk({ checkout, options }: Session, error?: unknown): Promise<SetupError | undefined> {
  for (const folder of [stateFolder(), checkout.gitDir, options.config?.data_dir ?? [], tmpdir()].flat()) {
    const disk = await statfs(folder).catch(() => undefined);
    if (disk && disk.blocks > 0 && disk.bavail * disk.bsize < LEAST_BYTES)
      return new SetupError(`The disk that holds ${folder} is full. ${WAY_ON}`);
  }
  return isDiskFull(error) ? new SetupError(`A disk is full (${messageOf(error)}). ${WAY_ON}`) : undefined;
}
