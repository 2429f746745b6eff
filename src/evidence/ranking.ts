import { whyItLost } from "../search/ranking.ts";
import type { Ranking } from "../search/selection.ts";
import { textOf } from "../target/snapshot.ts";
import { type Block, list, paragraph, table } from "./markdown.ts";

export function rankingEvidence({ groups, testFile, tests, choice, skipped }: Ranking): object {
  return {
    groups: groups.map((group) => ({
      index: group.index,
      members: group.members,
      size_bytes: group.bytes,
      passes: group.passes,
      votes: group.votes,
      lost_on: group.lostOn,
      why_it_lost: whyItLost(group, groups[0] ?? group),
    })),
    tests,
    test_file: testFile ? { path: testFile.path, written_by: "model", content: textOf(testFile.after) } : null,
    choice: choice ?? null,
    skipped,
  };
}

export function rankingReport({ groups, tests, choice, skipped }: Ranking): Block[] {
  const standings = table(
    ["Candidate", "Same fix", "Votes", "Bytes", "Why it lost"],
    groups.map((group) => [
      group.index,
      group.members.join(", "),
      group.votes,
      group.bytes,
      whyItLost(group, groups[0] ?? group) ?? "It won.",
    ]),
  );
  const matrix = table(
    ["Model-written test", ...groups.map(({ index }) => `Candidate ${index}`)],
    tests.map((test, at) => [test, ...groups.map(({ passes }) => (passes[at] ? "passed" : "failed"))]),
  );
  const preferred = choice?.candidate === null ? "had no preference" : `chose candidate ${choice?.candidate}`;
  const remarks = [...(choice ? [`The model ${preferred}: ${choice.reason}`] : []), ...skipped];
  return [paragraph("All of these are verified. What follows only ranks them."), standings, matrix, list(remarks)];
}
