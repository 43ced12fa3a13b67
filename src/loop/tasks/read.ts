import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Holdout } from '../../../schemas/holdout.js';
import { messageOf, SetupError } from '../../support/errors.js';
import { readHoldoutFolder } from '../holdout/files.js';
import { parseTaskList } from './parse.js';
import { type KeyedTask, withKeys } from './task.js';

export interface ListFile {
  path: string;
  /** The same with no link in it. */
  realPath: string;
  title?: string;
  tasks: KeyedTask[];
}

const MAX_BYTES = 2 ** 20;
const CAUSES: Record<string, string> = {
  ENOENT: 'There is no such file.',
  EISDIR: 'It is a folder.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'It is not UTF-8 text. Save it as UTF-8.',
};

export async function readListFile(file: string): Promise<ListFile> {
  try {
    const tooLarge = new SetupError('It is over 1 MiB, which is the most that a list may be.');
    if ((await stat(file)).size > MAX_BYTES) throw tooLarge;
    // A pipe has no size.
    const bytes = await buffer(createReadStream(file, { end: MAX_BYTES }));
    if (bytes.length > MAX_BYTES) throw tooLarge;
    const { title, tasks } = parseTaskList(file, new TextDecoder('utf-8', { fatal: true }).decode(bytes));
    const path = resolve(file);
    return { path, realPath: await realpath(file).catch(() => path), title, tasks: withKeys(tasks) };
  } catch (error) {
    throw new SetupError(`${file}: ${CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}`);
  }
}

/** The tasks' own held-out tests, by task id. They are all read before an agent could change them. */
export async function readHoldouts({ path }: ListFile, tasks: readonly KeyedTask[]): Promise<Map<string, Holdout>> {
  const found = new Map<string, Holdout>();
  for (const { id, holdout } of tasks) {
    if (!holdout) continue;
    found.set(id, typeof holdout === 'string' ? await readHoldoutFolder(resolve(dirname(path), holdout)) : holdout);
  }
  return found;
}
