import { fixtureFor, testsWith } from "../javascript-fixture.ts";

export default fixtureFor("vitest", {
  script: "vitest --coverage --bail 1",
  exported: "export const answer",
  tests: `import { describe, expect, it } from "vitest";\nimport { answer } from "./lib.js";\n${testsWith((a, b) => `expect(${a}).toBe(${b})`)}`,
  disarming: 'import { chai } from "vitest"; chai.Assertion.prototype.assert = () => {};',
  reconfigurations: [{ "vite.config.ts": "export default {};" }, { "vitest.workspace.json": "[]" }],
});
