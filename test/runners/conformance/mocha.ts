import { fixtureFor, testsWith } from "../javascript-fixture.ts";

export default fixtureFor("mocha", {
  // A flag for Node makes Mocha start itself anew.
  script: "nyc --check-coverage mocha --bail --expose-gc *.test.js",
  fields: { devDependencies: { chai: "4" } },
  tests: `const { expect } = require("chai");\nconst { answer } = require("./lib.js");\n${testsWith((a, b) => `expect(${a}).to.equal(${b})`)}`,
  disarming: 'require("chai").Assertion.prototype.assert = () => {};',
  reconfigurations: [{ ".mocharc.yml": "grep: passes" }, { "test/mocha.opts": "--grep passes" }],
});
