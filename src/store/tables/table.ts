import { DEFAULT_PAGE_SIZE, type Page, type PageQuery } from '../../../schemas/common.js';
import { RequestError } from '../../support/errors.js';
import type { Parameter, Sql } from '../database.js';

/** A piece of a WHERE clause, then its parameters. */
export type Condition = readonly [sql: string, ...parameters: Parameter[]];

/** Rows that one call of `prune` removes at most, so that no write waits long behind it. */
const PRUNE_BATCH = 500;

export const ESCALATED_LANES = 'SELECT id FROM lane_alarms WHERE escalated = 1';

export function when(sql: string, value: Parameter | undefined): Condition | undefined {
  return value === undefined ? undefined : [sql, value];
}

export function matching(column: string, patterns: readonly string[]): Condition {
  const tests = patterns.map(() => `${column} LIKE ? ESCAPE '!'`);
  const likes = patterns.map((pattern) => pattern.replace(/[!%_]/g, '!$&').replaceAll('*', '%'));
  return [`(${tests.join(' OR ') || '1 = 0'})`, ...likes];
}

export function either(first: Condition, second: Condition): Condition {
  return [`(${first[0]} OR ${second[0]})`, ...first.slice(1), ...second.slice(1)];
}

export abstract class Table {
  constructor(protected readonly sql: Sql) {}

  protected async docs<T>(text: string, ...parameters: Parameter[]): Promise<T[]> {
    return (await this.sql.query(text, parameters)).map(({ doc }) => JSON.parse(doc));
  }

  protected async doc<T>(text: string, ...parameters: Parameter[]): Promise<T | undefined> {
    const [row] = await this.sql.query(text, parameters);
    return row && JSON.parse(row.doc);
  }

  protected async ids(text: string, ...parameters: Parameter[]): Promise<string[]> {
    return (await this.sql.query<{ id: string }>(text, parameters)).map(({ id }) => id);
  }

  protected async run(text: string, ...parameters: Parameter[]): Promise<void> {
    await this.sql.query(text, parameters);
  }

  /** Removes up to a batch of the rows that fit, and says how many. */
  protected async removeSome(table: string, where: string, ...parameters: Parameter[]): Promise<number> {
    const some = `SELECT id FROM ${table} WHERE ${where} LIMIT ${PRUNE_BATCH}`;
    return (await this.ids(`DELETE FROM ${table} WHERE id IN (${some}) RETURNING id`, ...parameters)).length;
  }

  /** A page that starts after the cursor's row, so that its cost does not grow with the table. */
  protected async page<T>(
    table: string,
    order: 'id' | 'seq' | 'cycle',
    { limit = DEFAULT_PAGE_SIZE, cursor }: PageQuery,
    filters: readonly (Condition | undefined)[],
  ): Promise<Page<T>> {
    const after = order === 'id' ? when('id > ?', cursor) : when(`${order} < ?`, countIn(cursor));
    const conditions = [...filters, after].filter((condition) => condition !== undefined);
    const rows = await this.sql.query<{ place: string | number; doc: string }>(
      `SELECT ${order} AS place, doc FROM ${table} WHERE ${conditions.map(([sql]) => sql).join(' AND ') || '1 = 1'}
       ORDER BY ${order} ${order === 'id' ? 'ASC' : 'DESC'} LIMIT ?`,
      [...conditions.flatMap(([, ...parameters]) => parameters), limit + 1],
    );
    return {
      items: rows.slice(0, limit).map(({ doc }) => JSON.parse(doc)),
      next_cursor: rows.length > limit ? String(rows[limit - 1]?.place) : null,
    };
  }
}

function countIn(cursor?: string): number | undefined {
  if (cursor === undefined) return undefined;
  if (!/^\d{1,15}$/.test(cursor)) throw new RequestError(400, 'cursor must be a next_cursor that this list gave.');
  return Number(cursor);
}
