import { execFileSync } from "node:child_process";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { junitOf } from "../../src/evidence/junit.ts";
import { verify } from "../../src/index.ts";
import {
  calc,
  policy,
  proposal,
  proposalsOf,
  publicTest,
  read,
  repairCalc,
  verifyCalc,
  wrong,
} from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { patchFor, readRunFile, repositoryWith } from "../support/project.ts";

const pieces = [
  ..."a1 é😀<>&\"'`*_[]()|\\#!~-.\t\n",
  "&amp;",
  "&#10;",
  "&x;",
  "]]>",
  "<!--",
  "```",
  "@me",
  "http://x.y",
  "www.x.y",
];
const oddText = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1 });
const seeded = { seed: 1, numRuns: 300 };

/** Each case's name and text, as Python's strict XML parser reads them. */
function parsed(xml) {
  const script = `import json, sys, xml.etree.ElementTree as tree
print(json.dumps([[case.get("name"), case.findtext("failure")] for case in tree.parse(sys.stdin.buffer).iter("testcase")]))`;
  return JSON.parse(execFileSync("python3", ["-c", script], { input: xml, encoding: "utf8" }));
}
const failing = (id) => ({ id, file: "a&b.py", outcome: "failed", message: `<${id}>`, durationMs: 1 });

describe.skipIf(lacks("pytest"))("JUnit", () => {
  it("round-trips odd names and messages", async () => {
    const names = await fc.sample(oddText, seeded);
    expect(parsed(junitOf(names.map(failing)))).toEqual(names.map((name) => [name, `<${name}>`]));
  });

  it("stays well-formed with characters that XML cannot hold", () => {
    expect(parsed(junitOf([failing("\0\x1b\ud800\uffff")]))[0][0]).toBe("\\u0000\\u001b\ufffd\ufffd");
  });

  it.skipIf(lacks("sandbox"))("has the verdict as a case of its own", async () => {
    const { out } = await verifyCalc(wrong);
    expect(parsed(read(out, "junit.xml"))).toEqual([
      ["verdict: rejected", expect.stringContaining("still_failing")],
      ["check.sh", expect.stringContaining("exit code 1")],
    ]);
  });
});

describe.skipIf(lacks("sandbox"))("SARIF", () => {
  const locationOf = (uri) => [{ physicalLocation: { artifactLocation: { uri } } }];

  it("places a finding by a URI from the repository's top", async () => {
    const files = { ...calc, ...policy({ protected_paths: ["docs"] }) };
    const top = repositoryWith(
      Object.fromEntries(Object.entries(files).map(([path, text]) => [`my app/${path}`, text])),
    );
    const repo = join(top, "my app");
    const result = await verify({ repo, publicTest, patch: patchFor(repo, { "docs/[é].md": "text\n" }) });
    const message = { text: "docs/\\[é\\].md is protected by the policy." };
    expect(readRunFile(result, "findings.sarif")).toMatchObject({
      version: "2.1.0",
      runs: [
        {
          tool: { driver: { name: "patchwarden", rules: [{ id: "protected_file" }] } },
          results: [
            {
              ruleId: "protected_file",
              level: "error",
              message,
              locations: locationOf("my%20app/docs/%5B%C3%A9%5D.md"),
            },
          ],
        },
      ],
    });
  });

  it("places a failure at its test, and nothing outside the project", async () => {
    const result = await repairCalc({ proposals: proposalsOf(proposal(wrong), proposal({ "../up": "" })) });
    const places = readRunFile(result, "findings.sarif").runs[0].results.map(({ locations }) => locations);
    expect(places).toEqual(["calc.sh", "check.sh", "calc.sh"].map(locationOf));
  });
});
