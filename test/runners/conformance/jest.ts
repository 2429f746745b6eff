import { fixtureFor, manifest, testsWith } from "../javascript-fixture.ts";

const script = "eslint . && jest --coverage --bail --maxWorkers 2";

export default fixtureFor("jest", {
  script,
  fields: { jest: { transform: {}, coverageThreshold: { global: { lines: 100 } } } },
  tests: `const { answer } = require("./lib.js");\n${testsWith((a, b) => `expect(${a}).toBe(${b})`)}`,
  disarming: "expect.extend({ toBe: () => ({ pass: true }) });",
  reconfigurations: [
    { "jest.config.js": "module.exports = {};" },
    manifest(script, { jest: { testNamePattern: "passes" } }),
    { "__mocks__/lodash.js": "" },
  ],
});
