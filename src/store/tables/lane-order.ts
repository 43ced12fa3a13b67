import type { LaneQuery } from '../../../schemas/lane.js';
import { digest } from '../../support/digest.js';
import type { Listed } from './table.js';

export interface LaneRow {
  id: string;
  raised_at: number | null;
}

interface Order {
  /** An id-shaped cursor that holds the lane's place, and still does once the lane is gone. */
  cursorOf(row: LaneRow): string;
  /** Sorts as text. */
  keyOf(cursor: string): string;
}

const FAR_FUTURE = 9e15;

const ORDERS: Record<NonNullable<LaneQuery['order']>, Order> = {
  natural: {
    cursorOf: ({ id }) => id,
    keyOf: (id) => `${id.toLowerCase().replace(/\d+/g, sortableNumber)} ${id}`,
  },
  newest: {
    cursorOf: ({ id, raised_at }) => `${FAR_FUTURE - (raised_at ?? 0)}.${digest(id)}`,
    keyOf: (cursor) => cursor,
  },
};

/** With its length in front, so that 9 comes before 10. */
function sortableNumber(digits: string): string {
  const value = digits.replace(/^0+/, '');
  return String(value.length).padStart(3, '0') + value;
}

/** The lanes that come after a cursor, in an order that neither database has. */
export function lanesAfter(order: keyof typeof ORDERS, rows: readonly LaneRow[], after?: string): Listed[] {
  const { cursorOf, keyOf } = ORDERS[order];
  const start = after === undefined ? '' : keyOf(after);
  return rows
    .map((row) => {
      const cursor = cursorOf(row);
      return { place: row.id, cursor, key: keyOf(cursor) };
    })
    .filter(({ key }) => key > start)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
}
