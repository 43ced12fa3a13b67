import { join } from 'node:path';
import { sqlitePath } from '../store/database.js';
import { keyFileIn } from './operator-key.js';
import type { Config } from './schema.js';

/** Where a configuration keeps its store, its key and its runs. Each is named, since `data_dir` may be a checkout. */
export function storePaths({ store, data_dir }: Config): string[] {
  const database = sqlitePath(store);
  return [
    data_dir,
    keyFileIn(data_dir),
    join(data_dir, 'runs'),
    ...(database ? [database, `${database}-wal`, `${database}-shm`] : []),
  ];
}

export function holdoutPaths({ repos }: Config): string[] {
  return Object.values(repos).flatMap(({ tests }) => tests?.holdout ?? []);
}
