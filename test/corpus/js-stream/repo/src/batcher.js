import { EventEmitter } from 'node:events';

/** Emits 'batch' when `size` items are waiting, or `wait` ms after the first. */
export class Batcher extends EventEmitter {
  #items = [];
  #timer = null;

  constructor({ size = 100, wait = 1000 } = {}) {
    super();
    this.size = size;
    this.wait = wait;
  }

  add(item) {
    this.#items.push(item);
    if (this.#items.length >= this.size) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), this.wait);
  }

  flush() {
    if (this.#timer) clearTimeout(this.#timer);
    this.#timer = null;
    if (this.#items.length) this.emit('batch', this.#items.splice(0));
  }
}
