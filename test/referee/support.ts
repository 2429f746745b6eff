import { verify } from "../../src/index.ts";
import { codesOf, folderWith, patchFor } from "../support/project.ts";

/** Judges a patch, given as the files that it writes, on a project of these files. */
export async function judged(project, changes, options = {}) {
  const repo = folderWith(project);
  const result = await verify({ repo, patch: patchFor(repo, changes), ...options });
  return { ...result, codes: [...new Set(codesOf(result))] };
}

const header =
  'const { test } = require("node:test");\nconst assert = require("node:assert");\nconst lib = require("../lib.js");\n';

/** A node:test file with one test for each entry. */
export function nodeTests(bodies, preamble = "") {
  const tests = Object.entries(bodies).map(
    ([title, body]) => `test(${JSON.stringify(title)}, async (t) => {\n  ${body}\n});\n`,
  );
  return header + preamble + tests.join("");
}

export const broken = "exports.add = (a, b) => a - b;\n";
export const fixed = "exports.add = (a, b) => a + b;\n";
export const adds = "assert.equal(lib.add(2, 3), 5);";
