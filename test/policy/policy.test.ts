import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { loadPolicy, policyJsonSchema } from "../../src/policy/policy.ts";
import { sha256 } from "../../src/support/digest.ts";
import { SetupError } from "../../src/support/errors.ts";
import { fileOf } from "../sandbox/jobs.ts";
import { seeded } from "../support/fuzz.ts";

const load = (content, mode) => loadPolicy({ paths: new Set(), read: () => fileOf(content, mode) });
const read = (file) => readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");

describe("a policy", () => {
  it("is optional, and then leaves every path editable", () => {
    expect(loadPolicy({ paths: new Set(), read: () => undefined })).toEqual({
      digest: null,
      policy: {
        protected_paths: [],
        max_attempts: 3,
        required_paths: [],
        known_failures: [],
        allowed_dependencies: [],
        contracts: {},
      },
    });
  });

  const short = { editable_paths: ["src/é.py"], protected_paths: ["tests"], max_attempts: 2 };
  const text = JSON.stringify(short, undefined, 2);

  it("is read as an editor saved it, and has the digest of those bytes", () => {
    const content = `\ufeff// Ours.\r\n${text.replace(/\n}/, ",\r\n}")}`;
    expect(load(content)).toMatchObject({ policy: short, digest: sha256(content) });
  });

  it.each([
    [{ protected_path: [] }, 'unknown key "protected_path". Did you mean "protected_paths"?'],
    [{ maxAttempts: 1 }, 'Did you mean "max_attempts"?'],
    [{ zzzzzzzz: 1 }, "The keys are $schema, schema_version, editable_paths"],
    [{ contracts: { a: { requirement: "r", tests: ["t"], test: [] } } }, 'contracts.a: unknown key "test". Did you'],
    [{ contracts: { a: { requirement: "r", tests: [] } } }, "contracts.a.tests"],
    [{ max_attempts: 0 }, "max_attempts"],
    [{ max_attempts: "3" }, "max_attempts"],
    [{ protected_paths: "tests" }, "protected_paths"],
    [{ schema_version: "repair-policy/v2" }, "schema_version"],
    [[], "expected object"],
  ])("%j is refused with its fault named", (policy, message) => {
    expect(() => load(JSON.stringify(policy))).toThrow(message);
  });

  it.each(["", "/a", "../a", "a/../b", "a/..", "!a", "./!a", "a\\b", " a", "a ", "@(a|b)", "a/!(b)", "a".repeat(5000)])(
    "refuses the pattern %#, which would not protect what it seems to",
    (pattern) => {
      expect(() => load(JSON.stringify({ protected_paths: [pattern] }))).toThrow("protected_paths.0");
    },
  );

  it("refuses a pattern that a long name could keep busy for hours", () => {
    expect(() => load('{"protected_paths": ["*a*a*a*a*b"]}')).toThrow('at most 4 "*"');
    expect(load('{"protected_paths": ["**/*a*/{*.a,*.b,*.c,*.d,*.e}"]}').policy.protected_paths).toHaveLength(1);
  });

  it("never loses a protection to a repeated key", () => {
    expect(() => load('{"protected_paths": ["a"],\n"protected_paths": ["b"]}')).toThrow(
      '.repair-policy.json cannot be used: line 2 repeats the key "protected_paths"',
    );
  });

  it("is not taken for absent where it is a folder", () => {
    const paths = new Set([".repair-policy.json/policy.json"]);
    expect(() => loadPolicy({ paths, read: () => undefined })).toThrow("it is a folder");
  });

  it("is never read through a symlink", () => {
    expect(() => load("elsewhere.json", "symlink")).toThrow("it is a symlink");
  });

  it("loads or is refused as invalid, whatever it holds", async () => {
    const key = fc.constantFrom(...Object.keys(policyJsonSchema().properties), "other");
    const json = fc.dictionary(key, fc.jsonValue({ maxDepth: 3 })).map((value) => JSON.stringify(value));
    const property = fc.property(fc.oneof(json, fc.uint8Array()), (content) => {
      try {
        return load(content).policy.max_attempts >= 1;
      } catch (error) {
        return error instanceof SetupError && error.code === "invalid_policy";
      }
    });
    await fc.assert(property, seeded(300));
  });
});

it("the published schema is the one in use", () => {
  expect(JSON.parse(read("schemas/policy.schema.json"))).toEqual(policyJsonSchema());
});

it("the example in the docs is valid", () => {
  const [, example] = /```json\n(.*?)```/s.exec(read("docs/policy.md"));
  expect(load(example).policy).toMatchObject(JSON.parse(example));
});
