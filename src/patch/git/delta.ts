// Git's binary delta: the two sizes, then instructions that copy from the source or insert new bytes.

const HIGH_BIT = 0x80;
const DEFAULT_COPY_LENGTH = 0x10000;

export interface Delta {
  readonly sourceSize: number;
  readonly resultSize: number;
  readonly instructions: Buffer;
}

/** Reads only the sizes, so that a caller can refuse a huge result before it is built. */
export function readDelta(data: Buffer): Delta | undefined {
  const source = readSize(data);
  const result = source && readSize(source.rest);
  return result && { sourceSize: source.size, resultSize: result.size, instructions: result.rest };
}

function readSize(data: Buffer): { size: number; rest: Buffer } | undefined {
  const length = data.subarray(0, 7).findIndex((byte) => byte < HIGH_BIT) + 1;
  if (length === 0) return undefined;
  const size = data.subarray(0, length).reduceRight((sum, byte) => sum * HIGH_BIT + (byte % HIGH_BIT), 0);
  return { size, rest: data.subarray(length) };
}

/** Gives `undefined` when the delta is damaged or was made for another source. */
export function applyDelta({ sourceSize, resultSize, instructions }: Delta, source: Buffer): Buffer | undefined {
  if (source.length !== sourceSize) return undefined;
  const result = Buffer.alloc(resultSize);
  let read = 0;
  let written = 0;

  /** A little-endian number of which only the bytes flagged in `present` are stored. */
  const readOperand = (present: number): number => {
    let value = 0;
    for (let byte = 0; byte < 4; byte++) {
      if (present & (1 << byte)) value += (instructions[read++] ?? 0) * 256 ** byte;
    }
    return value;
  };

  while (read < instructions.length) {
    const opcode = instructions.readUInt8(read++);
    const copies = opcode >= HIGH_BIT;
    const from = copies ? source : instructions;
    const start = copies ? readOperand(opcode & 0x0f) : read;
    const length = copies ? readOperand((opcode >> 4) & 0x07) || DEFAULT_COPY_LENGTH : opcode;
    if (!copies) read += length;
    if (length === 0 || start + length > from.length || written + length > resultSize) return undefined;
    written += from.copy(result, written, start, start + length);
  }
  return written === resultSize && read === instructions.length ? result : undefined;
}
