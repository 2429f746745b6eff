/** A binary heap that gives the item of the highest priority first. */
export class Heap<T> {
  readonly #items: T[] = [];
  readonly #priorityOf: (item: T) => number;

  constructor(priorityOf: (item: T) => number) {
    this.#priorityOf = priorityOf;
  }

  peek(): T | undefined {
    return this.#items[0];
  }

  push(item: T): void {
    let at = this.#items.push(item) - 1;
    while (at > 0 && this.#raise(at, (at - 1) >> 1)) at = (at - 1) >> 1;
  }

  pop(): T | undefined {
    const [top, last] = [this.#items[0], this.#items.pop()];
    if (last === undefined || this.#items.length === 0) return top;
    this.#items[0] = last;
    for (let at = 0; ;) {
      const left = 2 * at + 1;
      const child = this.#priorityAt(left + 1) > this.#priorityAt(left) ? left + 1 : left;
      if (!this.#raise(child, at)) return top;
      at = child;
    }
  }

  #priorityAt(index: number): number {
    const item = this.#items[index];
    return item === undefined ? -Infinity : this.#priorityOf(item);
  }

  /** Exchanges a child and its parent, if the child comes first. */
  #raise(child: number, parent: number): boolean {
    const [lower, upper] = [this.#items[child], this.#items[parent]];
    if (lower === undefined || upper === undefined || this.#priorityOf(lower) <= this.#priorityOf(upper)) return false;
    [this.#items[child], this.#items[parent]] = [upper, lower];
    return true;
  }
}
