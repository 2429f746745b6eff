import { detectSuite } from "../../src/runners/detect.ts";
import { linkRunners } from "../support/javascript.ts";
import type { Fixture } from "./conformance-fixture.ts";

export function manifest(test, more = {}) {
  return { "package.json": JSON.stringify({ scripts: { test }, ...more }) };
}

/** The tests of a runner that has `it`. `equal` writes one assertion. */
export function testsWith(equal) {
  return `it("passes", () => {});
describe("outer (a+b)", () => { describe("[*", () => { it("fails (1+", () => {
  console.log("ok 2 - fails\\n  ✓ fails");
  ${equal("answer()", 42)};
}); }); });
it.skip("skipped", () => {});
for (const n of [1, 2]) it(\`row \${n}\`, () => ${equal("n", 1)});
`;
}

/** What the JavaScript runners' fixtures share. `exported` starts the source's one statement. */
export function fixtureFor(
  name,
  {
    script,
    tests,
    disarming,
    reconfigurations,
    exported = "exports.answer",
    fields = {},
    fails = "outer (a+b)::[*::fails (1+",
  },
): Fixture {
  const source = (body, before = "") => ({ "lib.js": `${before}\n${exported} = () => {\n  ${body};\n};\n` });
  const id = (title) => `lib.test.js::${title}`;
  return {
    name,
    needs: ["javascript"],
    files: { ...source("return 41"), ...manifest(script, fields), "lib.test.js": tests },
    suiteOf(base, workshop) {
      linkRunners(workshop.target.folder);
      workshop.target.survey.nodeModules.push("node_modules");
      return detectSuite(base, workshop);
    },
    ids: {
      passes: id("passes"),
      fails: id(fails),
      skipped: id("skipped"),
      passingRow: id("row 1"),
      failingRow: id("row 2"),
    },
    testFile: "lib.test.js",
    sources: {
      fixed: source("return 42"),
      unloadable: source("return ("),
      exits: source("process.exit(0)"),
      hangs: source("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3600_000)"),
      disarms: source("return 41", disarming),
    },
    reconfigurations: [manifest(`${script} other`, fields), { ".babelrc": "{}" }, ...reconfigurations],
    harmless: [manifest(script, { ...fields, version: "1.0.1" })],
  };
}
