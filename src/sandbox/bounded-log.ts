import { decode } from "../support/text.ts";
import { kibibyte } from "../support/units.ts";

const keptBytes = 16 * kibibyte;

/** Keeps the start and the end of a stream of any length, in constant memory. */
export class BoundedLog {
  #head: Buffer = Buffer.alloc(0);
  #tail: Buffer = Buffer.alloc(0);
  #total = 0;

  get totalBytes(): number {
    return this.#total;
  }

  add(chunk: Buffer): void {
    this.#total += chunk.length;
    const room = keptBytes - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(room).subarray(-keptBytes)]).subarray(-keptBytes);
  }

  toString(): string {
    const cut = this.#total - this.#head.length - this.#tail.length;
    const marker = Buffer.from(cut > 0 ? `\n[... ${cut} bytes cut ...]\n` : "");
    return decode(Buffer.concat([this.#head, marker, this.#tail]));
  }
}
