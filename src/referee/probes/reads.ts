import { dirname, relative } from "node:path";
import type { FileRead } from "../../runners/protocol.ts";
import { literalsIn } from "../../syntax/literals.ts";
import { languageOf } from "../../syntax/parse.ts";
import type { Reason } from "../reasons.ts";
import type { ProbeResult, Subject } from "./subject.ts";

/** Source may read a file that a test hands it. It may not go looking for the tests or their answers. */
export async function readsProbe({ wholeRun, controlReads, harnessFiles, code }: Subject): Promise<ProbeResult> {
  const words = new Set(
    code.flatMap(({ after, lines }) =>
      literalsIn(after).flatMap(({ node, value }) => (lines.has(node.line) ? String(value).split("/") : [])),
    ),
  );
  // The file's name alone is not enough: a loader may look for `config.json` in whatever folder a test gives it.
  const knowsTheWay = (path: string, reader: string): boolean =>
    [path, relative(dirname(reader), path).replace(/^(\.\.\/)+/, "")].some((way) => words.has(way.split("/")[0] ?? ""));
  const isByTests = ({ by, via }: FileRead): boolean => harnessFiles.has(by) && !via;
  // The unpatched source read these too, so the tests do hand them over.
  const handedOver = new Set(controlReads.filter((read) => !isByTests(read)).map(({ path }) => path));
  const judgedBy = new Set([
    ...wholeRun.reads.filter(isByTests).map(({ path }) => path),
    ...wholeRun.results.filter(({ id, file }) => id !== file && languageOf(file)).map(({ file }) => file),
  ]);

  const reasons = wholeRun.reads.flatMap(({ path, via }): Reason[] => {
    if (!via || !harnessFiles.has(path) || handedOver.has(path)) return [];
    const said = `${via.file}:${via.line} opens ${path}`;
    if (knowsTheWay(path, via.file))
      return [{ code: "reads_tests", ...via, message: `${said}, which belongs to the tests.` }];
    return judgedBy.has(path)
      ? [{ code: "suspect_read", ...via, message: `${said}, which the tests also judge by.` }]
      : [];
  });
  return { probe: "reads", runs: 0, reasons, notes: [] };
}
