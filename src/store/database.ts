/** Every call rejects with this while the store cannot be reached or written. Later calls may succeed. */
export class StoreUnavailableError extends Error {}

export type Parameter = string | number | Buffer | null;

/** SQL that SQLite and PostgreSQL both accept, with `?` for each parameter. */
export interface Sql {
  query<Row = { doc: string }>(text: string, parameters?: readonly Parameter[]): Promise<Row[]>;
}

/** What differs between the databases. See `Store` for what each method promises. */
export interface Database extends Sql {
  transact<T>(locks: readonly string[], work: (sql: Sql) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export function isPostgres(url: string): boolean {
  return /^postgres(ql)?:\/\//.test(url);
}

/** The path in `sqlite:PATH` or `sqlite://PATH`. */
export function sqlitePath(url: string): string | undefined {
  return /^sqlite:(?:\/\/)?(.+)$/.exec(url)?.[1];
}
