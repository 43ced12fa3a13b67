export function groupBy<T, K>(items: readonly T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}

/** The items that `known` lacks. Keys may repeat, so they are counted. */
export function beyond<T>(items: readonly T[], known: readonly T[], keyOf: (item: T) => string): T[] {
  const groups = groupBy(known, keyOf);
  return items.filter((item) => groups.get(keyOf(item))?.pop() === undefined);
}
