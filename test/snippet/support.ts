import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, onTestFinished } from "vitest";
import { SnippetRuntime, snippetOn } from "../../src/operations/snippet.ts";
import { lacks } from "../support/parts.ts";

/** One warm runtime for a test file. */
export function warmRuntime(settings = {}) {
  const runtime = new SnippetRuntime({ requireSandbox: !lacks("sandbox"), timeoutSeconds: 100, ...settings });
  afterAll(() => runtime.close());
  return { runtime, rescue: snippetOn(runtime) };
}

export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), "pw-snippet-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

export const broken = "n = int(input())\ntwo = 2\nprint(n * tow)\n";
export const fixed = broken.replace("tow", "two");
export const cases = [
  { name: "small", stdin: "4\n", expected_stdout: "8\n" },
  { name: "large", stdin: "617\n", expected_stdout: "1234\n" },
];

export function notebookOf(...sources) {
  const cells = sources.map((source, at) => ({
    cell_type: "code",
    id: `c${at}`,
    metadata: { source: ["not this"] },
    outputs: [{ text: ["old\n"] }],
    source: source.split(/(?<=\n)/),
  }));
  const notebook = {
    cells: [{ cell_type: "markdown", source: ["# é"] }, ...cells],
    metadata: { zoom: 1 },
    nbformat: 4,
  };
  // Neither would survive being parsed and written again.
  return `${JSON.stringify(notebook, undefined, 1).replace('"zoom": 1', '"zoom": 1.0').replace("é", "\\u00e9")}\n`;
}
