// The lines of a git binary patch: a letter giving the number of bytes, then five digits for each four bytes.

const LENGTHS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const DIGITS = `0123456789${LENGTHS}!#$%&()*+-;<=>?@^_\`{|}~`;
const PLACE_VALUES: readonly number[] = [85 ** 4, 85 ** 3, 85 ** 2, 85, 1];

export function encodeBase85Lines(data: Buffer): string {
  const lines: string[] = [];
  for (let start = 0; start < data.length; start += LENGTHS.length) {
    lines.push(encodeLine(data.subarray(start, start + LENGTHS.length)));
  }
  return lines.join("");
}

function encodeLine(bytes: Buffer): string {
  const padded = Buffer.concat([bytes], paddedLength(bytes.length));
  const characters = [LENGTHS.charAt(bytes.length - 1)];
  for (let offset = 0; offset < padded.length; offset += 4) {
    const word = padded.readUInt32BE(offset);
    for (const place of PLACE_VALUES) characters.push(DIGITS.charAt(Math.floor(word / place) % 85));
  }
  return `${characters.join("")}\n`;
}

/** Gives `undefined` for a damaged line. */
export function decodeBase85Line(line: string): Buffer | undefined {
  const length = LENGTHS.indexOf(line.charAt(0)) + 1;
  const padded = Buffer.alloc(paddedLength(length));
  if (length === 0 || line.length !== 1 + (padded.length / 4) * 5) return undefined;
  let position = 1;
  for (let offset = 0; offset < padded.length; offset += 4) {
    let word = 0;
    for (const place of PLACE_VALUES) {
      const digit = DIGITS.indexOf(line.charAt(position++));
      if (digit < 0) return undefined;
      word += digit * place;
    }
    if (word > 0xffff_ffff) return undefined;
    padded.writeUInt32BE(word, offset);
  }
  return padded.subarray(0, length);
}

function paddedLength(length: number): number {
  return Math.ceil(length / 4) * 4;
}
