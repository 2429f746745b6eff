import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { imageFile, pyodideFolder } from "../src/runners/snippet/places.ts";
import { packImage } from "../src/runners/snippet/shim/image.mts";
import { Machine } from "../src/runners/snippet/shim/machine.mts";
import { sha256 } from "../src/support/digest.ts";
import { ifPresent } from "../src/support/errors.ts";

const sources = "src/runners/snippet/shim";

/** Starts CPython once, here, so that no snippet ever waits for that or has a hand in it. */
export function buildSnippetImage(): void {
  const read = (name: string): string => readFileSync(join(sources, name), "utf8");
  const [stampFile, stamp] = [`${imageFile}.stamp`, sha256(readdirSync(sources).sort().map(read).join("\0"))];
  if (ifPresent(() => readFileSync(stampFile, "utf8")) === stamp) return;
  const machine = new Machine(pyodideFolder);
  const limits = { steps: Infinity, sleepMs: 0, outputBytes: 65_536, memoryBytes: machine.heap.length };
  const { stop, report, stderr } = machine.boot({ code: read("driver.py"), stdin: "", nowMs: 0, ...limits });
  if (stop) throw new Error(`Pyodide did not start (${stop} ${report}). ${stderr}`);
  writeFileSync(`${imageFile}.draft`, packImage(machine.heap));
  renameSync(`${imageFile}.draft`, imageFile);
  writeFileSync(stampFile, stamp);
}
