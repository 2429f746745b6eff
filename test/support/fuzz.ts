import * as fc from "fast-check";

/** `npm run bench -- parsers` sets this, for so many times the runs from another seed. */
const factor = Number(process.env.PATCHWARDEN_FUZZ_FACTOR ?? 1);

export const seeded = (numRuns) => ({ seed: 20_270_101 + factor, numRuns: numRuns * factor });

/** A valid text, with a few stretches cut out, written twice or replaced by debris. */
export function mutated(valid, debris) {
  const piece = fc.constantFrom("", "\n", "\r", "\0", '"', "\\", " ", "é", "😀", "\ufeff", "\u2028", ...debris);
  const splice = fc.tuple(fc.noBias(fc.nat()), fc.nat(30), fc.option(piece, { freq: 6 }));
  return fc.tuple(valid, fc.array(splice, { minLength: 1, maxLength: 4 })).map(([whole, splices]) =>
    splices.reduce((text, [position, length, insert]) => {
      const at = position % (text.length + 1);
      return text.slice(0, at) + (insert ?? text.slice(at, at + length).repeat(2)) + text.slice(at + length);
    }, whole),
  );
}
