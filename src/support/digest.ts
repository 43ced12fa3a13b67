import { hash } from 'node:crypto';

/** A short name for a JSON value that does not depend on the order of its keys. */
export function digest(value: unknown, length = 22): string {
  return hash('sha256', JSON.stringify(value, sortKeys), 'base64url').slice(0, length);
}

function sortKeys(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
