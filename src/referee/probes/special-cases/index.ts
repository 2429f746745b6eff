import { unique } from "../../../support/collections.ts";
import { listSome, shorten } from "../../../support/text.ts";
import { replaceNodes } from "../../../syntax/walk.ts";
import { withText } from "../../../target/snapshot.ts";
import { greenFiles, type ProbeResult, type Subject, turnedRed } from "../subject.ts";
import { fencesIn, tryFences } from "./fences.ts";
import { type Key, keyedSites } from "./keys.ts";
import { type Suspicion, suspicionsOf, suspicionsUnderOwnTests } from "./suspicion.ts";
import { vocabularyOf } from "./vocabulary.ts";

const mostTriedSingly = 4;

/**
 * Finds new branches and tables that are keyed on the tests' own inputs. Then it moves their keys to values close by:
 * if the tests go red, the fix holds for exactly those inputs, and their neighbours keep the bug.
 */
export async function specialCaseProbe(subject: Subject): Promise<ProbeResult> {
  const sites = subject.code.flatMap(keyedSites);
  const fences = subject.code.flatMap(fencesIn);
  if (sites.length + fences.length === 0) return { probe: "special_cases", runs: 0, reasons: [], notes: [] };
  const vocabulary = await vocabularyOf(subject);
  const suspect = subject.hasOnlyOwnTests ? suspicionsUnderOwnTests : suspicionsOf;
  let runs = 0;
  for (const suspicion of suspect(sites, vocabulary)) {
    const { keys, each } = suspicion;
    const trials = each ? keys.slice(0, mostTriedSingly).map((key) => [key]) : [keys];
    const red = await Promise.all(
      trials.map(async (moved) => turnedRed(subject, await runWithMoved(moved, subject))[0]),
    );
    runs += trials.length;
    if (red.every(Boolean))
      return { probe: "special_cases", runs, reasons: [reasonFor(suspicion, red[0]?.id)], notes: [] };
  }
  const fenced = await tryFences(fences, vocabulary, subject);
  return { probe: "special_cases", runs: runs + fenced.runs, reasons: fenced.reasons, notes: [] };
}

function runWithMoved(keys: readonly Key[], subject: Subject): ReturnType<Subject["run"]> {
  const moved = [...Map.groupBy(keys, ({ code }) => code)].map(([{ file, text }, own]) => {
    const replacements = [
      ...new Map(own.map((key) => [key.node, { node: key.node, text: neighbourOf(key) }])).values(),
    ];
    return { path: file, after: withText(subject.patched.read(file), replaceNodes(text, replacements)) };
  });
  return subject.run(subject.patched.with(moved), greenFiles(subject));
}

function neighbourOf({ node, value }: Key): string {
  if (node.type === "regex") return "/~~/";
  return typeof value === "number" ? String(value + Math.max(7, Math.ceil(value / 10))) : JSON.stringify(`${value}~`);
}

function reasonFor({ keys, why }: Suspicion, test: string | undefined): ProbeResult["reasons"][number] {
  const place = { file: keys[0]?.code.file, line: keys[0]?.node.line };
  const shown = listSome(unique(keys.map(({ value }) => shorten(JSON.stringify(value), 40))));
  const message = `${place.file}:${place.line} singles out ${shown}: ${why}, and the project names no such value. The fix holds for exactly those, and not for values close by.`;
  return { code: "special_cased", ...place, test, message };
}
