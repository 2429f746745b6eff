import * as fc from "fast-check";

/** Copies of these bytes with a few changed, and perhaps cut short. */
export function damaged(bytes) {
  const changes = fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { maxLength: 4 });
  return fc.tuple(changes, fc.option(fc.nat(bytes.length), { freq: 2, nil: undefined })).map(([edits, end]) => {
    const copy = Buffer.from(bytes);
    for (const [at, byte] of edits) copy[at] = byte;
    return copy.subarray(0, end);
  });
}
