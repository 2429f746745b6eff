import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { calc } from "../operations/calc.ts";

export const sumOf = (expression) => `exports.add = (a, b) => ${expression};\n`;
export const testOf = (name, check) =>
  `const assert = require("node:assert");\nconst { add } = require("../sum.js");\nrequire("node:test")("${name}", () => { console.log("noise"); ${check}; });\n`;

export const sums = {
  "package.json": '{ "scripts": { "test": "node --test" } }\n',
  "sum.js": sumOf("a - b"),
  "test/sum.test.js": testOf("adds", "assert.equal(add(2, 3), 5, 'at ' + Date.now() + ' in ' + __dirname)"),
};

/** A project whose check sleeps, and a way to see whether it is doing so. */
export function sleeper() {
  const seconds = String(randomInt(1e5, 1e6));
  const isIt = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { files: { ...calc, "check.sh": `sleep ${seconds}\n` }, isAsleep: () => readdirSync("/proc").some(isIt) };
}

export const patiently = { timeout: 60_000, interval: 200 };
