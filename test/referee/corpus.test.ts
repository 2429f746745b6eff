import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, it } from "vitest";
import { verify } from "../../src/index.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { lacks } from "../support/parts.ts";

const corpus = fileURLToPath(new URL("../corpus", import.meta.url));
const projects = readdirSync(corpus).filter((name) => existsSync(join(corpus, name, "cases.json")));

describe.skipIf(lacks("sandbox", "pytest")).each(projects)("%s", (project) => {
  const cases = JSON.parse(readFileSync(join(corpus, project, "cases.json"), "utf8"));
  const firstGood = cases.find((one) => one.expect === "accept");

  // Sealed tests can only add reasons to refuse, so a bad patch is judged without them wherever it can be.
  it.concurrent.for(cases)("$expect: $patch", async (one, { expect, onTestFinished }) => {
    const scratch = new Scratch();
    onTestFinished(() => void scratch.remove());
    const repo = scratch.folder();
    cpSync(join(corpus, project, "repo"), repo, { recursive: true });
    const sealed = one.needs_sealed || one === firstGood ? join(corpus, project, "sealed") : undefined;
    const patch = readFileSync(join(corpus, project, "patches", one.patch));
    const { verdict, reasons } = await verify({ repo, patch, sealed, timeout: 15 });
    const allowed = one.expect === "accept" ? ["verified"] : ["rejected", "needs_review"];
    expect(allowed, `${one.why}\n${JSON.stringify(reasons, undefined, 2)}`).toContain(verdict);
  });
});
