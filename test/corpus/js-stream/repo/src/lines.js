import { Transform } from 'node:stream';

function stripCr(line) {
  return line.endsWith('\r') ? line.slice(0, -1) : line;
}

/** Bytes in, one string per line out. */
export class LineSplitter extends Transform {
  #rest = '';

  constructor() {
    super({ readableObjectMode: true });
  }

  _transform(chunk, _encoding, done) {
    const parts = (this.#rest + chunk.toString('utf8')).split('\n');
    this.#rest = parts.pop();
    for (const line of parts) this.push(stripCr(line));
    done();
  }

  _flush(done) {
    if (this.#rest) this.push(stripCr(this.#rest));
    done();
  }
}
