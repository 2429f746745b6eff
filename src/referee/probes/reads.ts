import { basename } from "node:path";
import { literalsIn } from "../../syntax/literals.ts";
import { languageOf } from "../../syntax/parse.ts";
import type { Reason } from "../reasons.ts";
import type { ProbeResult, Subject } from "./subject.ts";

/** Source may read a file that a test hands it. It may not go looking for the tests or their answers. */
export async function readsProbe({ wholeRun, baseline, harnessFiles, code }: Subject): Promise<ProbeResult> {
  const words = code.flatMap(({ after, lines }) =>
    literalsIn(after).flatMap(({ node, value }) => (lines.has(node.line) ? String(value).split("/") : [])),
  );
  const isNamed = (path: string): boolean =>
    [basename(path), path.split("/")[0] ?? ""].some((part) => words.includes(part));
  const readsOf = (path: string, reads: typeof wholeRun.reads): boolean[] =>
    reads.filter((read) => read.path === path).map(({ by, via }) => harnessFiles.has(by) && !via);

  const reasons = wholeRun.reads.flatMap(({ path, via }): Reason[] => {
    // The base's source read it too, so the tests do hand it over.
    if (!via || !harnessFiles.has(path) || readsOf(path, baseline.run.reads).includes(false)) return [];
    const said = `${via.file}:${via.line} reads ${path}`;
    if (isNamed(path)) return [{ code: "reads_tests", ...via, message: `${said}, which belongs to the tests.` }];
    const holdsTests =
      languageOf(path) !== undefined && wholeRun.results.some(({ id, file }) => file === path && id !== file);
    const holdsAnswers = readsOf(path, wholeRun.reads).includes(true);
    return holdsTests || holdsAnswers
      ? [{ code: "suspect_read", ...via, message: `${said}, which the tests also judge by.` }]
      : [];
  });
  return { probe: "reads", runs: 0, reasons, notes: [] };
}
