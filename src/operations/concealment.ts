import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPath } from "../support/places.ts";
import { readState } from "../target/disk.ts";
import type { Sealed } from "../target/sealed.ts";
import { surveyFolder } from "../target/survey.ts";
import type { Target } from "../target/target.ts";

/** The sealed tests, and whatever would give them away in the repository or below the paths that the user passed. */
export function tracesOf(sealed: Sealed, target: Target, passed: readonly string[]): string[] {
  const passedTraces = passed.map(realPath).flatMap((top) => {
    const survey = surveyFolder(top);
    const files = survey.files.map((path) => join(top, path));
    const histories = survey.records.filter((path) => basename(path).startsWith("."));
    return [
      ...histories.map((path) => join(top, path)),
      ...files.filter(isHeadOfBareRepository).map(dirname),
      ...files.filter((path) => isCopyOf(sealed, path)).flatMap(withBytecode),
      ...files.filter(isEvidenceOfSealedRun),
    ];
  });
  const own = sealed.isSingleFile ? withBytecode(sealed.source) : [sealed.source];
  return [...own, ...earlierEvidenceIn(target), ...passedTraces];
}

/** An earlier run's `evidence.json` names its sealed tests and holds their logs. */
export function earlierEvidenceIn({ survey, repository }: Target): string[] {
  return survey.files.map((path) => join(repository.top, path)).filter(isEvidenceOfSealedRun);
}

function withBytecode(file: string): string[] {
  return [file, join(dirname(file), "__pycache__")];
}

function isHeadOfBareRepository(path: string): boolean {
  return basename(path) === "HEAD" && existsSync(join(dirname(path), "objects"));
}

function isCopyOf({ files }: Sealed, file: string): boolean {
  return files.some(
    ({ path, after }) =>
      basename(path) === basename(file) && after?.content.length && readState(file)?.content.equals(after.content),
  );
}

function isEvidenceOfSealedRun(path: string): boolean {
  const content = basename(path) === "evidence.json" ? readState(path)?.content : undefined;
  return ['"patchwarden-evidence/', '"candidates_tried"'].every((mark) => content?.includes(mark));
}
