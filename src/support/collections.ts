export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first of each list, then the second of each, so that cutting the result short starves none. */
export function inTurn<T>(lists: readonly (readonly T[])[]): T[] {
  const ranked = lists.flatMap((list) => list.map((item, rank) => ({ item, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

/** The items, less one for each of `others` that equals it. */
export function withoutEach<T>(items: readonly T[], others: readonly T[]): T[] {
  const equals = groupBy(others, (other) => other);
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
export function remembered<Key, T>(
  find: (key: Key) => T,
  known: { has(key: Key): boolean; get(key: Key): T | undefined; set(key: Key, value: T): unknown } = new Map(),
): (key: Key) => T {
  return (key) => {
    if (!known.has(key)) known.set(key, find(key));
    return known.get(key) as T;
  };
}

/** The same, for as long as each key lives. */
export function rememberedWeakly<Key extends object, T>(find: (key: Key) => T): (key: Key) => T {
  return remembered(find, new WeakMap());
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<T>(): { promise: Promise<T>; resolve: (value: T) => void } {
  let resolve: (value: T) => void = () => {};
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

export function total(amounts: readonly number[]): number {
  return amounts.reduce((sum, amount) => sum + amount, 0);
}
