// Runs one job from the build, in a process of its own, so that a test can choose its user, PATH and descriptors.
import { readFileSync } from "node:fs";
import { openSandbox } from "./dist/sandbox/open.js";
import { Scratch } from "./dist/support/scratch.js";

const { kind, layer, ...job } = JSON.parse(readFileSync(0, "utf8"));
const stateOf = (text) => (text === null ? undefined : { content: Buffer.from(text), mode: "file" });
const scratch = new Scratch();
const sandbox = await openSandbox(kind, scratch);
const execution = await sandbox.run({
  ...job,
  layer: new Map(Object.entries(layer).map(([path, text]) => [path, stateOf(text)])),
});
const peakBytes = process.resourceUsage().maxRSS * 1024;
console.log(JSON.stringify({ ...execution, ...sandbox.isolation, peakBytes, cleaned: scratch.remove() }));
