import { createReadStream } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Holdout } from '../../../schemas/holdout.js';
import { messageOf, SetupError, unlessThrown } from '../../support/errors.js';
import { readHoldoutFolder } from '../holdout.js';
import { formatOf, parseTaskList } from './parse.js';
import { type KeyedTask, withKeys } from './task.js';

export interface ListFile {
  path: string;
  /** The same with no link in it. */
  realPath: string;
  title?: string;
  tasks: KeyedTask[];
}

const CAUSES: Record<string, string> = {
  ENOENT: 'There is no such file.',
  EISDIR: 'It is a folder.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'It is not UTF-8 text. Save it as UTF-8.',
};

export async function readListFile(file: string): Promise<ListFile> {
  try {
    // Beads' file keeps every issue that was ever closed.
    const mebibytes = formatOf(file) === 'beads' ? 32 : 1;
    const most = mebibytes * 2 ** 20;
    const tooLarge = new SetupError(`It is over ${mebibytes} MiB, which is the most that a list may be.`);
    if ((await stat(file)).size > most) throw tooLarge;
    // A pipe has no size.
    const bytes = await buffer(createReadStream(file, { end: most }));
    if (bytes.length > most) throw tooLarge;
    const path = resolve(file);
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    const { title, tasks } = parseTaskList(file, text, await taskMastersTag(path));
    return { path, realPath: await realpath(file).catch(() => path), title, tasks: withKeys(tasks) };
  } catch (error) {
    throw new SetupError(`${file}: ${CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}`);
  }
}

/** Task Master keeps its current tag in .taskmaster/state.json, and its tasks in .taskmaster/tasks/. */
async function taskMastersTag(path: string): Promise<string | undefined> {
  const home = resolve(path, '../..');
  if (basename(home) !== '.taskmaster') return undefined;
  const state = await readFile(resolve(home, 'state.json'), 'utf8').catch(() => '');
  const tag: unknown = unlessThrown(() => JSON.parse(state).currentTag);
  return typeof tag === 'string' ? tag : undefined;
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
