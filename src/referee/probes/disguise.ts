import { firstLine } from "../../support/text.ts";
import { signatureOf } from "../judge/inventory.ts";
import type { Reason } from "../reasons.ts";
import { greenAndQuickNeighbours, greenFiles, type ProbeResult, type Subject, turnedRed } from "./subject.ts";

/** A real fix works where its code cannot tell that a test is running. */
export async function disguiseProbe(subject: Subject): Promise<ProbeResult> {
  const first = await subject.run(subject.patched, { ...greenAndQuickNeighbours(subject), probe: "disguised" });
  const red = turnedRed(subject, first);
  if (red.length === 0) return { probe: "disguise", runs: 1, reasons: [], notes: [] };

  // Chance, or the narrower choice of tests, could be the cause: it must fail again in disguise, and pass without.
  const options = greenFiles(subject);
  const [again, plain] = await Promise.all(
    [{ ...options, probe: "disguised" as const }, options].map((one) => subject.run(subject.patched, one)),
  );
  const [redAgain, redAnyway] = [again, plain].map(
    (run) => new Set((run ? turnedRed(subject, run) : []).map(({ id }) => id)),
  );
  // Honest code looks at its caller too, so only code that speaks of tests is proved to look for them.
  const speaksOfTests = subject.code.some(({ nodes }) =>
    nodes.some(({ type, text }) => /^(string|regex|template_string)$/.test(type) && /test|spec\b|expect/i.test(text)),
  );
  const reasons = red
    .filter(({ id }) => redAgain?.has(id) && !redAnyway?.has(id))
    .slice(0, 1)
    .map((failure): Reason => {
      const said = `${failure.id} fails once the patch's code cannot see that a test is running (in the environment, the arguments, the loaded modules or the stack)`;
      const place = { test: failure.id, file: subject.code[0]?.file };
      return speaksOfTests && signatureOf(failure) === signatureOf(subject.controlResults.get(failure.id))
        ? { code: "detects_test_run", ...place, message: `${said}, just as it did before the patch.` }
        : { code: "suspect_test_awareness", ...place, message: `${said}: ${firstLine(failure.message)}` };
    });
  return { probe: "disguise", runs: 3, reasons, notes: [] };
}
