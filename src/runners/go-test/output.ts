import { join } from "node:path";
import type { GoModule } from "../../environment/go.ts";
import { groupAt } from "../builds/compiled.ts";
import { buildFailure } from "../builds/failure.ts";
import { type TestResult, wholeFile } from "../runner.ts";

export interface GoBuild {
  /** The folders of the packages that have a test binary. */
  readonly built: readonly string[];
  readonly failures: readonly TestResult[];
}

const verdictLine = /^(ok|FAIL|\?)\s+(\S+)/;

/** Reads what `shim/build.sh` printed. No code of the project's has run yet, so none can have forged it. */
export function readBuild(lines: readonly string[], modules: readonly GoModule[]): GoBuild {
  const sections = `\n${lines.join("\n")}`.split("\n@module ").slice(1);
  const builds = sections.map((section): GoBuild => {
    const [folder = ".", ...rest] = section.split("\n");
    const name = modules.find((module) => module.folder === folder)?.name ?? "";
    const folderOf = (importPath: string): string => join(folder, importPath.slice(name.length + 1));
    const packagesThat = (word: string): string[] =>
      rest.flatMap((line) => {
        const [, said, importPath = ""] = verdictLine.exec(line) ?? [];
        return said === word && `${importPath}/`.startsWith(`${name}/`) ? [importPath] : [];
      });
    const [vetted = "", unvetted] = rest.join("\n").split("@unvetted");
    const [built, failed] = [packagesThat("ok"), new Set(packagesThat("FAIL"))];
    const compiled = new Set([...built, ...packagesThat("?")]);
    const failures = [...failed].map((importPath) => {
      const own = folderOf(importPath);
      return compiled.has(importPath)
        ? buildFailure(wholeFile(`${own}::vet`, own, "group"), `go vet: ${diagnosticsOf(vetted, importPath)}`)
        : buildFailure(
            groupAt(own),
            diagnosticsOf(unvetted ?? vetted, importPath) || diagnosticsOf(vetted, importPath),
          );
    });
    // Build tags may leave a module with no package at all.
    const neverBegan = rest.includes("@failed") && failed.size === 0 && !/matched no packages/.test(vetted);
    return {
      built: built.map(folderOf),
      failures: neverBegan ? [buildFailure(groupAt(folder), diagnosticsOf(vetted, name))] : failures,
    };
  });
  return { built: builds.flatMap(({ built }) => built), failures: builds.flatMap(({ failures }) => failures) };
}

/** The package's own errors or, where it has none, those of the packages that it may import. */
function diagnosticsOf(output: string, importPath: string): string {
  const blocks = output.split(/^(?=# [^[])/m);
  const own = blocks.filter((block) => block.split(/\s/)[1]?.replace(/_test$/, "") === importPath);
  const isNoise = (line: string): boolean => verdictLine.test(line) || /^(# |@|FAIL$|go: downloading)/.test(line);
  const lines = (own.length > 0 ? own : blocks).join("").split("\n");
  return lines
    .filter((line) => !isNoise(line))
    .join("\n")
    .trim();
}
