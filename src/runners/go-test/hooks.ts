import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { GoToolchain } from "../../environment/go.ts";
import { sha256 } from "../../support/digest.ts";
import { ifPresent, SetupError } from "../../support/errors.ts";
import { workFolder } from "../builds/shelf.ts";
import { shimFolder } from "../task.ts";
import type { Workshop } from "../workshop.ts";

/** What goes at the end of which line of the `testing` package. No line moves, and no frame joins a test's stack. */
const hooks: Readonly<Record<string, readonly (readonly [RegExp, string])[]>> = {
  "testing.go": [
    [/^func \(m \*M\) Run\(\) .*\{$/m, "$& defer shimRun(m)();"],
    [/^\tfn\(t\)$/m, "\tshimStart(&t.common); defer shimRecover(&t.common); fn(t)"],
    [/^func \(t \*T\) report\(\) \{$/m, "$& shimResult(&t.common);"],
  ],
  "fuzz.go": [
    [/^\tfn\(f\)$/m, "\tshimStart(&f.common); defer shimRecover(&f.common); fn(f)"],
    [/^func \(f \*F\) report\(\) \{$/m, "$& shimResult(&f.common);"],
  ],
  "run_example.go": [[/^func runExample\(eg InternalExample\) \(ok bool\) \{$/m, "$& defer shimExample(eg, &ok)();"]],
  "example.go": [[/^func \(eg \*InternalExample\) processRunResult\(stdout .*\{$/m, "$& shimExampleOutput(stdout);"]],
};
const ownFiles = ["patchwarden.go", "patchwarden_reports.go"];

/** Writes the overlay that puts the shim inside this toolchain's `testing` package, with the scripts that use it. */
export function prepareShim(go: GoToolchain, workshop: Workshop): { folder: string; digest: string } {
  const folder = workFolder(workshop);
  cpSync(shimFolder("go-test"), folder, { recursive: true });
  for (const [name, edits] of Object.entries(hooks)) {
    const original = ifPresent(() => readFileSync(join(go.rootOnHost, "src/testing", name), "utf8")) ?? "";
    if (!edits.every(([line]) => line.test(original))) {
      throw new SetupError(
        "runner_unavailable",
        `The testing package of ${go.description} is not one that patchwarden knows. Use Go 1.18 or later, or pass --test-cmd "go test ./...".`,
      );
    }
    writeFileSync(
      join(folder, name),
      edits.reduce((text, [line, hooked]) => text.replace(line, hooked), original),
    );
  }
  const names = [...Object.keys(hooks), ...ownFiles];
  // With no sandbox there are no mounts, and the toolchain is where it is.
  const root = workshop.isolates ? go.root : go.rootOnHost;
  const replacements = names.map((name) => [join(root, "src/testing", name), join(folder, name)]);
  writeFileSync(join(folder, "overlay.json"), JSON.stringify({ Replace: Object.fromEntries(replacements) }));
  return { folder, digest: sha256(names.map((name) => readFileSync(join(folder, name), "utf8")).join()) };
}
