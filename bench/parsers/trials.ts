import fc from "fast-check";
import { inBoundedTime } from "../../src/runners/matching.ts";
import { messageOf, SetupError } from "../../src/support/errors.ts";
import type { Row } from "../measure.ts";
import { outputParsers } from "./outputs.ts";
import { settingsParsers } from "./settings.ts";

export interface Parser {
  readonly name: string;
  readonly sample: string;
  /** Whether such text comes from a file that an editor or a Windows tool may have saved. */
  readonly isSaved?: boolean;
  read(text: string): unknown;
  /** Whether it takes this text for a success. */
  passes?(text: string): boolean;
}

/** Every reader of text in `src/runners`. */
export const parsers: readonly Parser[] = [...outputParsers, ...settingsParsers];

/** At this length, a reader that takes quadratic time runs into the bound on matching. */
const swollenLength = 300_000;
const awkward = [..." \n\t\r\"'\\/*#$([{<-.,=\0", "\u2028", "\ud800", "__proto__", "constructor", "null", "[]", "{}"];

function partOf(sample: string, longest: number): fc.Arbitrary<string> {
  return fc
    .tuple(fc.nat(sample.length - 1), fc.integer({ min: 1, max: longest }))
    .map(([at, length]) => sample.slice(at, at + length));
}

/** The sample, with pieces cut out of it and others put in. */
function garbled(sample: string): fc.Arbitrary<string> {
  const piece = fc.oneof(fc.constantFrom("", ...awkward), partOf(sample, 40), fc.string({ unit: "binary" }));
  const edits = fc.array(fc.tuple(fc.nat(sample.length), fc.nat(12), piece), { minLength: 1, maxLength: 4 });
  return edits.map((all) =>
    all.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sample),
  );
}

/** The sample with one piece said over and over, and perhaps with nothing after that. */
function swollen(sample: string): fc.Arbitrary<{ before: string; piece: string; after: string }> {
  const piece = fc.oneof(fc.constantFrom(..." \na"), partOf(sample, 3), partOf(sample, 30));
  return fc
    .tuple(fc.nat(sample.length), piece, fc.boolean())
    .map(([at, piece, goesOn]) => ({ before: sample.slice(0, at), piece, after: goesOn ? sample.slice(at) : "" }));
}

/** A refusal that names its cause is an answer. Running out of time is none. */
function readInTime({ name, read }: Parser, text: string): void {
  inBoundedTime([name], () => {
    try {
      read(text);
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
    }
  });
}

/** Throws where the parser throws, hangs, or finds a pass in garbage or in a part of a report of failure. */
export function tryParser(parser: Parser, runs: { readonly garbled: number; readonly swollen: number }): void {
  const { sample, passes } = parser;
  const seeded = <Inputs>(numRuns: number): fc.Parameters<Inputs> => ({
    seed: 9,
    numRuns,
    endOnFailure: true,
    unbiased: true,
  });
  fc.assert(
    fc.property(garbled(sample), (text) => readInTime(parser, text)),
    seeded(runs.garbled),
  );
  fc.assert(
    fc.property(swollen(sample), ({ before, piece, after }) =>
      readInTime(parser, before + piece.repeat(swollenLength / piece.length) + after),
    ),
    // Blank lines are what a pattern most often trips over.
    { ...seeded(runs.swollen), examples: [[{ before: "", piece: "\n", after: "." }]] },
  );
  if (!passes) return;
  for (let end = 0; end <= sample.length; end++)
    if (passes(sample.slice(0, end))) throw new Error(`It finds a pass in ${JSON.stringify(sample.slice(0, end))}.`);
  fc.assert(
    fc.property(
      fc.nat(sample.length),
      fc.string({ unit: "binary" }),
      (end, noise) => !passes(sample.slice(0, end) + noise),
    ),
    seeded(runs.garbled),
  );
}

export async function measureParsers(): Promise<Row[]> {
  const runs = { garbled: 1500, swollen: 40 };
  const faults = parsers.flatMap((parser) => {
    try {
      tryParser(parser, runs);
      return [];
    } catch (error) {
      console.error(parser.name, error);
      return [messageOf(error)];
    }
  });
  return [
    {
      work: "The runners' parsers on garbled input",
      target: "no fault",
      measured: `${faults.length} of ${parsers.length} throw, hang or find a pass`,
      basis: `${runs.garbled} garbled and ${runs.swollen} swollen inputs each`,
    },
  ];
}
