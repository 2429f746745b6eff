import { times } from "../../support/collections.ts";
import { listSome } from "../../support/text.ts";
import { languageOf, type Syntax } from "../../syntax/parse.ts";
import { isDocstring } from "../../syntax/walk.ts";
import { reasonsFromObservations } from "../judge/observations.ts";
import { greenAndQuickNeighbours, type ProbeResult, type Subject } from "./subject.ts";

const longestTracedSuiteMs = 5000;

/** Watches the changed files run: what they return must compare honestly, and lines that never run are named. */
export async function traceProbe(subject: Subject): Promise<ProbeResult> {
  const whole = subject.baseline.durationMs <= longestTracedSuiteMs;
  const run = await subject.run(subject.patched, {
    ...(whole ? {} : greenAndQuickNeighbours(subject)),
    probe: "traced",
  });
  const scope = whole ? "No test ran" : "Neither the tests that turned green nor their quicker neighbours ran";
  // A script often starts the project as another process, where no line is seen.
  const sawAll = !run.cutShortBy && subject.baseline.set.suite.name !== "script";
  const notes = subject.code
    .filter(({ file }) => sawAll && languageOf(file))
    .flatMap(({ file, nodes }) => {
      const executed = new Set(run.executed.filter((one) => one.file === file).flatMap(({ lines }) => lines));
      const ran = ({ line, endLine }: Syntax): boolean =>
        times(endLine - line + 1, (at) => line + at).some((one) => executed.has(one));
      const missed = new Set(nodes.filter((node) => isStatement(node) && !ran(node)).map(({ line }) => String(line)));
      return missed.size > 0
        ? [`${scope} ${file} at ${missed.size > 1 ? "lines" : "line"} ${listSome([...missed], 30)}.`]
        : [];
    });
  return { probe: "trace", runs: 1, reasons: reasonsFromObservations(run, subject.baseline.run), notes };
}

function isStatement(node: Syntax): boolean {
  return (
    /_statement$|^(lexical|variable)_declaration$/.test(node.type) &&
    !/^(global|nonlocal)/.test(node.type) &&
    !isDocstring(node)
  );
}
