import { ensureProgram, ensureVirtualenv } from "../scripts/setup.ts";
import { faultParts } from "./faults/measure.ts";
import { measureManyTests } from "./many-tests.ts";
import { measureMcp } from "./mcp.ts";
import { type Row, scratch } from "./measure.ts";
import { measureParsers } from "./parsers.ts";
import { measurePatches } from "./patches.ts";
import { lineOf, publish } from "./publish.ts";
import { measureReleases } from "./releases.ts";
import { runnerParts } from "./runners.ts";
import { measureModel, measureSearch } from "./search/measure.ts";
import { chosenModel } from "./search/model.ts";
import { measurePicking } from "./search/picking.ts";
import { measureChaos } from "./service/chaos.ts";
import { measureFuzz } from "./service/fuzz.ts";
import { measureService } from "./service/pace.ts";
import { measureSnippets } from "./snippets.ts";
import { speedParts } from "./speed.ts";
import { workers } from "./subject.ts";

const model = chosenModel();

/** `npm run bench -- [PART]...` measures those parts, or all, and writes their rows into the docs. */
const parts: Readonly<Record<string, (python: string) => Promise<Row[]>>> = {
  ...speedParts,
  ...runnerParts,
  "many-tests": measureManyTests,
  ...faultParts,
  mcp: measureMcp,
  service: measureService,
  chaos: measureChaos,
  fuzz: measureFuzz,
  parsers: measureParsers,
  patches: measurePatches,
  releases: measureReleases,
  snippets: () => measureSnippets(),
  search: measureSearch,
  picking: () => measurePicking(model),
  ...(model && { model: () => measureModel(model) }),
};

try {
  const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
  const unknown = chosen.find((name) => !Object.hasOwn(parts, name));
  if (unknown) throw new Error(`There is no part ${unknown}. Choose from ${Object.keys(parts).join(", ")}.`);
  // Node reads these certificates at each start, which would flatter every ratio to a Node process.
  delete process.env.NODE_EXTRA_CA_CERTS;
  await ensureProgram("bwrap", "bubblewrap");
  if (chosen.includes("service") || chosen.includes("chaos")) await ensureProgram("redis-server", "redis-server");
  const python = await ensureVirtualenv("pytest", ["pytest"]);
  if (!python) throw new Error("Could not install pytest.");
  console.log(`${workers} cores, Node ${process.version}.`);
  for (const name of chosen) {
    const rows = (await parts[name]?.(python)) ?? [];
    process.stdout.write(rows.map(lineOf).join(""));
    publish(rows);
  }
} finally {
  scratch.remove();
}
