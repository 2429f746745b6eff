import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatPatch } from "../src/patch/format.ts";
import { createFile } from "../src/sandbox/layer.ts";
import { times } from "../src/support/collections.ts";
import { withText } from "../src/target/snapshot.ts";
import { cli, expect, type Row, scratch, timed, withPeak } from "./measure.ts";

const bytesPerFunction = 172;
const shapes = { "one file": Infinity, "files of 1 kB": 5 };

/** Every function of a Python project changes by one line, beside the fix. */
export async function measurePatches(python: string): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [shape, functionsInFile] of Object.entries(shapes)) {
    const [small, large] = [
      await verifyPatchOf(5e5, functionsInFile, python),
      await verifyPatchOf(5e6, functionsInFile, python),
    ];
    rows.push({
      work: `\`verify\`, a patch of 5 MB in ${shape}`,
      target: "in step with the size",
      measured: large,
      basis: `${small} for 0.5 MB`,
    });
  }
  return rows;
}

async function verifyPatchOf(bytes: number, functionsInFile: number, python: string): Promise<string> {
  const functions = Math.round(bytes / bytesPerFunction);
  const inEach = Math.min(functions, functionsInFile);
  const sourceOf = (file: number, term: string): string =>
    times(
      inEach,
      (at) =>
        `def f${file}_${at}(value, other):\n    total = value * ${at} + ${term}\n    if total > 10:\n        return total\n    return None\n\n\n`,
    ).join("");
  const changes = [
    ["calc.py", "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"],
    ...times(Math.round(functions / inEach), (at) => [
      `pkg/${at % 50}/m${at}.py`,
      sourceOf(at, "other"),
      sourceOf(at, "abs(other)"),
    ]),
  ].map(([path = "", before = "", after = ""]) => ({
    path,
    before: withText(undefined, before),
    after: withText(undefined, after),
  }));
  const [project, patch] = [scratch.folder(), join(scratch.folder(), "large.patch")];
  for (const { path, before } of changes) createFile(join(project, path), before);
  writeFileSync(
    join(project, "test_calc.py"),
    "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
  );
  writeFileSync(patch, formatPatch(changes));
  const { value, peak } = await withPeak((nodeFlags) =>
    timed(() => cli(["verify", project, "--patch", patch, "--python", python], { nodeFlags })),
  );
  expect("The verdict", value.value.verdict, "verified");
  return `${value.seconds.toFixed(1)} s, ${peak}`;
}
