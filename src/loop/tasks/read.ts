import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Holdout } from '../../../schemas/holdout.js';
import { messageOf, SetupError } from '../../support/errors.js';
import { readHoldoutFolder } from '../holdout/files.js';
import { type KeyedTask, withKeys } from './identity.js';
import { parseTaskList } from './parse.js';

export interface ListFile {
  path: string;
  /** As it was read. */
  bytes: Buffer;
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
    const bytes = await readFile(file);
    if (bytes.length > MAX_BYTES) throw new SetupError('It is over 1 MiB.');
    const { title, tasks } = parseTaskList(file, new TextDecoder('utf-8', { fatal: true }).decode(bytes));
    return { path: resolve(file), bytes, title, tasks: withKeys(tasks) };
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
