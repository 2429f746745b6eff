import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import * as fc from "fast-check";
import { expect, it, onTestFinished, vi } from "vitest";
import { chunkOf } from "../../src/operations/services/artifacts.ts";
import { grantOf } from "../../src/operations/services/grant.ts";
import { Redaction } from "../../src/operations/services/redaction.ts";
import { placeWithin } from "../../src/operations/services/roots.ts";
import { isWithin, realPath, stateFolder } from "../../src/support/places.ts";
import { folderWith } from "../support/project.ts";

it("gives chunks that join to the exact bytes, and never splits a character", async () => {
  const contents = fc.oneof(fc.string({ unit: "binary" }), fc.uint8Array()).map((content) => Buffer.from(content));
  const property = fc.property(contents, fc.integer({ min: 4, max: 9 }), (content, size) => {
    const parts = [];
    for (let offset = 0; offset !== null;) {
      const chunk = chunkOf({ runId: "r", name: "patch", content }, offset, size);
      parts.push(Buffer.from(chunk.content, chunk.encoding));
      offset = chunk.next_offset;
    }
    expect(Buffer.concat(parts)).toEqual(content);
  });
  await fc.assert(property, { seed: 1 });
});

it("allows a path exactly where it really lies in a root and not among the sealed tests", async () => {
  const top = folderWith({ "root/é a/x": "", "root/sealed/x": "", "root-2/x": "" });
  const root = join(top, "root");
  for (const [name, to] of Object.entries({ out: "../root-2", in: "é a", peek: "sealed", loop: "loop" }))
    symlinkSync(to, join(root, name));
  const part = fc.constantFrom("..", ".", "", "é a", "x", "out", "in", "peek", "sealed", "loop", "root", "root-2");
  const allowed = new Set();
  const property = fc.property(fc.array(part, { minLength: 1, maxLength: 3 }), (parts) => {
    try {
      allowed.add(placeWithin({ roots: [root], run: { sealed: "sealed" } }, "repo", parts.join("/")));
    } catch (error) {
      const place = realPath(resolve(root, parts.join("/")));
      const isOpen = isWithin(place, root) && !isWithin(place, join(root, "sealed"));
      expect(error.code).toBe(isOpen ? "usage_error" : "not_allowed");
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 500, examples: [[["in", "x"]], [["peek", "x"]], [["out", "x"]]] });
  expect([...allowed].sort()).toEqual([root, join(root, "é a"), join(root, "é a/x")]);
});

it("lets no caller spend a key that merely lies in the environment", async () => {
  vi.stubEnv("OPENAI_API_KEY", "a-stand-in");
  onTestFinished(() => vi.unstubAllEnvs());
  expect((await grantOf({}, false)).repair).toEqual({ provider: "search" });
  expect((await grantOf({ provider: ["openai"] }, false)).repair).toEqual({ provider: ["openai"] });
});

it("takes this machine's paths out of text, and leaves their lookalikes", () => {
  const { text } = new Redaction({ root: "/w/my_app (2)" }, { repo: "/w/my_app (2)" });
  expect(text(`/w/my_app (2)/a.py, file://${stateFolder()}/runs, src/w/my_app (2)`)).toBe(
    "$PROJECT/a.py, file://$STATE/runs, src/w/my_app (2)",
  );
});
