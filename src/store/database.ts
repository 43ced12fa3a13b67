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
