import { sqlitePath } from '../store/database.js';
import type { Config } from './schema.js';

/** Where a configuration keeps its store and its operator's key. */
export function storePaths({ store = '', data_dir }: Partial<Config>): string[] {
  const database = sqlitePath(store);
  return [...(data_dir ? [data_dir] : []), ...(database ? [database, `${database}-wal`, `${database}-shm`] : [])];
}

export function holdoutPaths({ repos = {} }: Partial<Config>): string[] {
  return Object.values(repos).flatMap(({ tests }) => tests?.holdout ?? []);
}
