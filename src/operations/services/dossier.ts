import { z } from "zod";
import { tally } from "../../evidence/tally.ts";
import { withoutLeadingDot } from "../../patch/paths/names.ts";
import { Library } from "../../proposers/model/library.ts";
import { byRelevance } from "../../proposers/model/relevance.ts";
import { suspiciousLines } from "../../proposers/model/suspicion.ts";
import type { Referee } from "../../referee/referee.ts";
import { unique } from "../../support/collections.ts";
import { shorten } from "../../support/text.ts";
import { baselineSha256, inventoryOf, largestFileBytes } from "../preparation.ts";

const roomBytes = { source: 30_000, tests: 8000, oneFailure: 1000 };
const mostFailures = 8;
const mostShown = 20;
const mostListed = 100;

export const failureSchema = z.object({
  baseline_sha256: z.string(),
  runner: z.string(),
  passing: z.int(),
  failing: z.int(),
  failures: z.array(z.object({ test: z.string(), message: z.string() })).describe("The first few."),
});

export const dossierSchema = z.object({
  inventory: z.array(z.string()).describe("The files that changes may replace, likeliest first."),
  inventory_total: z.int().describe("More than inventory lists, in a large project. Ask for any with paths."),
  untrusted_source: z.array(z.object({ path: z.string(), editable: z.boolean(), content: z.string() })),
});

export function failureOf(referee: Referee): z.output<typeof failureSchema> {
  const { suite, baseline, targets } = referee;
  return {
    baseline_sha256: baselineSha256(referee),
    runner: suite.name,
    passing: tally(baseline.run.results).passed,
    failing: targets.length,
    failures: targets
      .slice(0, mostFailures)
      .map(({ id, message }) => ({ test: shorten(id, 300), message: shorten(message, roomBytes.oneFailure) })),
  };
}

/** What a caller needs to write a fix. Files are whole or absent, since a cut one would be sent back cut. */
export async function dossierOf(referee: Referee, wishes: readonly string[]): Promise<z.output<typeof dossierSchema>> {
  const library = new Library(referee.brief);
  const inventory = new Set(inventoryOf(referee, library));
  const { wanted, others } = byRelevance(referee, library);
  const likely = unique([...wanted, ...(await suspiciousLines(referee, library)).keys(), ...others]).filter((path) =>
    inventory.has(path),
  );
  const fitting = (paths: readonly string[], bytes: number): string[] => {
    let room = bytes;
    return unique(paths).filter((path) => {
      const text = library.text(path);
      const fits = text !== undefined && Buffer.byteLength(text) <= room;
      if (fits) room -= Buffer.byteLength(text);
      return fits;
    });
  };
  const tests = referee.targets.map(({ file }) => file);
  const shown =
    wishes.length > 0
      ? fitting(wishes.map(withoutLeadingDot), largestFileBytes)
      : unique([...fitting(tests, roomBytes.tests), ...fitting(likely.slice(0, mostShown), roomBytes.source)]);
  return {
    inventory: unique([...likely, ...inventory]).slice(0, mostListed),
    inventory_total: inventory.size,
    untrusted_source: shown.map((path) => ({ path, editable: inventory.has(path), content: library.text(path) ?? "" })),
  };
}
