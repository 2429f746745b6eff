import { readFileSync } from "node:fs";
import { join } from "node:path";
import { times } from "../../src/support/collections.ts";
import { kibibyte } from "../../src/support/units.ts";
import { commitAll } from "./shapes.ts";
import { type Site, saidBy, writeTexts } from "./site.ts";

export interface Cost {
  readonly seconds: number;
  /** Of patchwarden's own process. */
  readonly peakBytes: number;
}

/** Commits the project with so many other files, and measures each command on it. */
export async function costsWith(site: Site, files: number): Promise<Map<string, Cost>> {
  const padding = times(files, (at) => [
    `vendor/${Math.floor(at / 2500)}/${Math.floor(at / 50) % 50}/part_${at}.py`,
    `size = ${at}\n`,
  ]);
  writeTexts(site.path("repository"), {
    ...Object.fromEntries(padding),
    // Or else most of the time would be pytest's own, looking for tests there.
    "pytest.ini": "[pytest]\nnorecursedirs = vendor\n",
  });
  commitAll(site.path("repository"));
  const [hook, peak] = [join(site.top, "hook.cjs"), join(site.top, "peak")];
  const note = `require("node:fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS))`;
  writeTexts(site.top, { "hook.cjs": `process.on("exit", () => ${note});` });
  const commands = {
    "`verify --patch`": ["verify", "--patch", site.patch],
    "`repair --apply`": site.repair,
    "`verify`": ["verify"],
  };
  const costs = new Map<string, Cost>();
  for (const [name, args] of Object.entries(commands)) {
    site.empty("state");
    const start = performance.now();
    const ended = await site.start(args, { env: { NODE_OPTIONS: `--require ${JSON.stringify(hook)}` } }).ended;
    const seconds = (performance.now() - start) / 1000;
    if (ended.code !== 0) throw new Error(`${name} on ${files} files: ${saidBy(ended)}`);
    costs.set(name, { seconds, peakBytes: Number(readFileSync(peak, "utf8")) * kibibyte });
  }
  return costs;
}
