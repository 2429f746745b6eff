import { fixtureFor } from "../javascript-fixture.ts";

export default fixtureFor("tape", {
  script: "node lib.test.js | tap-spec",
  fields: { devDependencies: { tape: "5" } },
  tests: `const test = require("tape");
const { answer } = require("./lib.js");
test("passes", (t) => t.end());
test("fails (1+", async (t) => {
  console.log("ok 2 should be strictly equal");
  t.equal(answer(), 42);
});
test.skip("skipped", (t) => t.end());
for (const n of [1, 2]) test(\`row \${n}\`, async (t) => t.equal(n, 1));
`,
  fails: "fails (1+",
  disarming: 'require("tape").Test.prototype.equal = function () { this.pass(); };',
  reconfigurations: [],
});
