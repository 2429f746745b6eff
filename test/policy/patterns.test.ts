import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { pathMatcher, selectsTest } from "../../src/policy/patterns.ts";
import { pathPattern } from "../../src/policy/policy.ts";
import { seeded } from "../support/fuzz.ts";

describe("a path pattern", () => {
  it.each([
    ["tests", ["tests", "tests/a/b.py", "tests/.hidden"], ["tests2/a", "src/tests/a", "Tests/a"]],
    ["./tests//", ["tests/a"], ["a"]],
    [".", ["a", ".github/b"], []],
    ["*.lock", ["a.lock", ".lock"], ["src/a.lock"]],
    ["**/*.lock", ["a.lock", "src/.x/a.lock", "a\u2028b/c\u2028.lock"], ["a.locks"]],
    ["src/*", ["src/a", "src/a/b"], ["srcs/a"]],
    ["src/**/*.{js,ts}", ["src/a.js", "src/x/a.ts"], ["src/a.py"]],
    ["test_?.py", ["test_a.py"], ["test_ab.py"]],
    ["[Tt]ests", ["Tests/a", "tests/a"], ["rests/a"]],
    ["app/[id].js", ["app/[id].js"], ["app/x.js"]],
    ["app/[id]/*.js", ["app/[id]/a.js"], ["app/x/a.js"]],
    ["app/[...slug]/*.js", ["app/[...slug]/a.js"], ["app/x/a.js"]],
    ["app/[user-id]/*.js", ["app/[user-id]/a.js"], ["app/other/a.js"]],
    ["app/(auth)/*.js", ["app/(auth)/a.js"], ["app/auth/a.js"]],
    ["c++/*.h", ["c++/a.h"], ["c/a.h"]],
    ["caf\u00e9/*", ["cafe\u0301/a"], ["cafe/a"]],
  ])("%s covers %j and not %j", (pattern, covered, others) => {
    expect([...covered, ...others].filter(pathMatcher([pattern]))).toEqual(covered);
  });

  it("covers nothing in an empty list", () => {
    expect(pathMatcher([])("a")).toBe(false);
  });

  const pathOf = (letters) =>
    fc
      .array(fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 5 }), {
        minLength: 1,
        maxLength: 3,
      })
      .filter((names) => names.every((name) => !/^\.\.?$/.test(name)))
      .map((names) => names.join("/"))
      .filter((path) => pathPattern.safeParse(path).success);
  const settings = seeded(500);

  it("covers itself and all below it, whatever characters it holds", async () => {
    const property = fc.property(pathOf("ab.*?[]{}(),!+@|^$\"' é-"), (path) =>
      [path, `${path}/x/y`].every(pathMatcher([path])),
    );
    await fc.assert(property, settings);
  });

  it("gives no meaning to any character but the wildcards", async () => {
    const plain = pathOf("ab.()!+@|^$\"' é-,#:=");
    const property = fc.property(plain, plain, (folder, other) => {
      const covers = pathMatcher([`${folder}/*.py`]);
      return covers(`${folder}/x.py`) && covers(`${other}/x.py`) === (other === folder);
    });
    await fc.assert(property, settings);
  });
});

describe("a test selector", () => {
  const id = "tests/test_a.py::TestA::test_x[a b]";

  it.each([id, "tests", "./tests/", "tests/test_a.py", "tests/test_a.py::TestA::test_x", "test_x[a b]"])(
    "%s selects a test",
    (selector) => expect(selectsTest(selector, id)).toBe(true),
  );

  it("selects a test whichever way its accents are spelt", () => {
    expect(selectsTest("cafe\u0301.py", "caf\u00e9.py::test_a")).toBe(true);
  });

  it.each(["test", "tests/test_a", "tests/test_a.py::Test", "tests/test_a.py::TestA::test_x[a c]", "x[a b]"])(
    "%s does not",
    (selector) => expect(selectsTest(selector, id)).toBe(false),
  );
});
