// For JSON whose shape no program promises, so every field is read as if it might be missing or of another type.
import { unlessThrown } from '../support/errors.js';

export type Fields = Record<string, unknown>;

export function parseOrSkip(text: string): unknown {
  return unlessThrown(() => JSON.parse(text));
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** The first of these values that is text, and not blank. */
export function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => textOf(value).trim() !== '');
}

export function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < 1e11;
}

/** The sum of those values that are counts. With none, it is unknown. */
export function sumOf(values: readonly unknown[]): number | undefined {
  const counts = values.filter(isCount);
  const sum = counts.reduce((total, count) => total + count, 0);
  return counts.length > 0 && isCount(sum) ? sum : undefined;
}
