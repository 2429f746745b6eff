export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** The first of each list, then the second of each, so that cutting the result short starves none. */
export function inTurn<T>(lists: readonly (readonly T[])[]): T[] {
  const ranked = lists.flatMap((list) => list.map((item, rank) => ({ item, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

/** The items, less one for each of `others` that equals it. */
export function withoutEach<T>(items: readonly T[], others: readonly T[]): T[] {
  const equals = Map.groupBy(others, (other) => other);
  return items.filter((item) => !equals.get(item)?.splice(-1).length);
}

export function times<T>(amount: number, make: (index: number) => T): T[] {
  return Array.from({ length: amount }, (_, index) => make(index));
}

export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** Works out each key's answer once. */
export function remembered<Key, T>(find: (key: Key) => T): (key: Key) => T {
  const known = new Map<Key, T>();
  return (key) => known.getOrInsertComputed(key, find);
}

/** The same, for as long as each key lives. */
export function rememberedWeakly<Key extends object, T>(find: (key: Key) => T): (key: Key) => T {
  const known = new WeakMap<Key, T>();
  return (key) => known.getOrInsertComputed(key, find);
}

export function total(amounts: readonly number[]): number {
  return amounts.reduce((sum, amount) => sum + amount, 0);
}
