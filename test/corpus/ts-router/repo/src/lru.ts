export class Lru<K, V> {
  #entries = new Map<K, V>();
  #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get(key: K): V | undefined {
    const value = this.#entries.get(key);
    if (value !== undefined) this.set(key, value);
    return value;
  }

  set(key: K, value: V): void {
    this.#entries.delete(key);
    this.#entries.set(key, value);
    const excess = Math.max(0, this.#entries.size - this.#limit);
    for (const old of this.#entries.keys().take(excess).toArray()) this.#entries.delete(old);
  }

  clear(): void {
    this.#entries.clear();
  }
}
