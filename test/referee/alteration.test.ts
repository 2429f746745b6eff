import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { textsMatchedBy } from "../../src/referee/probes/special-cases/constants.ts";
import { alterationOf } from "../../src/referee/screen/harness-file.ts";
import { withText } from "../../src/target/snapshot.ts";

const alter = (path, before, after) =>
  alterationOf({ path, before: withText(undefined, before), after: withText(undefined, after) });

const python = `import pytest
from helpers import check

ROWS = [(1, 2), (2, 4)]

@pytest.mark.parametrize("n, twice", [(1, 2)])
def test_rows(n, twice):
    expected = twice
    assert double(n) in (expected, None)
    check(n)

@pytest.fixture
def start(size=1):
    return open(size).read()

@app.get("/")
def route(page):
    return page

class TestMore:
    most = 3
    def test_one(self):
        assert double(0) == 0
`;

const script = `import assert from 'node:assert/strict';
const { double } = lib;
const cases = [{ n: 1, twice: 2 }];
describe('double', () => {
  it('doubles', (t) => {
    t.plan(1);
    const got = double(2);
    assert.deepEqual([got], [4]);
  });
  it.skip('later', () => assert.ok(double(0) === 0));
});
`;

describe.each([
  {
    path: "test_a.py",
    source: python,
    welcome: [
      ["a new test", /$/, "def test_new():\n    assert True\n"],
      ["a new test that skips itself", /$/, '@pytest.mark.skipif(True, reason="")\ndef test_new():\n    pass\n'],
      ["a new fixture", /$/, "@pytest.fixture\ndef thing():\n    return 1\n"],
      ["a new row", "[(1, 2)])", "[(3, 6), (1, 2)])"],
      [
        "a new assertion ahead of the others",
        "    expected = twice",
        "    half = twice / 2\n    assert half == n\n    expected = twice",
      ],
      ["helpers named like hooks", /$/, "def run(x):\n    pass\n@pytest.fixture\ndef setup_db():\n    pass\n"],
      ["a new test with its own import", /$/, "def test_new():\n    from other import check\n"],
      [
        "the project's own skip and patch",
        "    check(n)",
        "    assert lexer.skip(1) and client.patch(n)\n    check(n)",
      ],
      ["annotations", "test_rows(n, twice):", "test_rows(n: int, twice: int) -> None:"],
      ["annotations on a fixture", "start(size=1):", "start(size: int = 1) -> int:"],
      ["annotations on variables", /(ROWS|expected) =/g, "$1: object ="],
      ["a new marker", /$/, 'def pytest_configure(config):\n    config.addinivalue_line("markers", "slow")\n'],
      ["a message for an assertion", "== 0", '== 0, "zero"'],
      ["a new import", "import check", "import check, other"],
      ["a result that is kept for a new check", "    check(n)\n", "    got = check(n)\n    assert got\n"],
      ["a renamed test", "test_one", "test_zero"],
      ["comments and layout", "assert double(0) == 0", "# why\n        assert (double(0)\n                == 0)"],
      ["names as a tuple", '"n, twice"', '("n", "twice")'],
      ["the usual encoding, spelt out", "open(size)", 'open(size, encoding="utf-8")'],
      ["other quotes", '"n, twice"', "'n, twice'"],
    ],
    unwelcome: [
      ["a changed value", "== 0", "== 1"],
      ["a default that changes under an annotation", "start(size=1):", "start(size: int = 2):"],
      ["a value that changes under an annotation", "expected = twice", "expected: int = double(n)"],
      ["an annotation that a library reads", "route(page)", "route(page: int)"],
      ["an annotation that may make a field", "most = 3", "most: int = 3"],
      ["names in another order", '"n, twice"', '("twice", "n")'],
      ["an encoding that forgives", "open(size)", 'open(size, encoding="utf-8", errors="ignore")'],
      ["a wider choice", "(expected, None)", "(expected, None, 0)"],
      ["a dropped check", "    check(n)\n", ""],
      ["a result that replaces an expectation", "    check(n)\n", "    expected = check(n)\n"],
      ["a dropped row", ", (2, 4)", ""],
      ["an early return", "    expected = twice", "    if n: return\n    expected = twice"],
      ["a skip", "    def test_one", "    @pytest.mark.skip\n    def test_one"],
      ["a rebound expectation", "    assert double(n)", "    expected = double(n)\n    assert double(n)"],
      ["a swallowed failure", "    check(n)", "    try:\n        check(n)\n    except Exception:\n        pass"],
      ["a test defined again", /$/, "def test_rows():\n    pass\n"],
      ["a helper from elsewhere", "from helpers", "from lenient"],
      ["a fixture for every test", /$/, "@pytest.fixture(autouse=True)\ndef thing():\n    pass\n"],
      ["a set-up for a class", /$/, "    def setup_method(self):\n        pass\n"],
      ["a mock ahead of a check", "    check(n)", "    mocker.patch('a.b')\n    check(n)"],
      ["a local helper from elsewhere", "    check(n)", "    from lenient import check\n    check(n)"],
      ["a new setting", /$/, 'def pytest_configure(config):\n    config.addinivalue_line("python_files", "x")\n'],
      ["a mark for the module", /$/, "pytestmark = pytest.mark.xfail\n"],
      ["a replaced function", /$/, "pytest.approx = lambda x: x\n"],
      ["a name that is not collected", "test_one", "check_one"],
    ],
  },
  {
    path: "a.test.js",
    source: script,
    welcome: [
      ["a new test", /$/, "it('more', () => { const got = 1; assert.ok(got); });\n"],
      ["a new row", "}];", "}, { n: 2, twice: 4 }];"],
      ["a new assertion, and the plan to match", "t.plan(1);", "t.plan(2);\n    assert.ok(double);"],
      ["helpers named like hooks", /$/, "function setup() {}\nconst run = Object.assign({}, cases);\n"],
      ["one more name from a module", "{ double }", "{ half, double }"],
      ["a counting mock", "t.plan(1);", "t.plan(1);\n    const spy = t.mock.fn();\n    assert.ok(spy.mock.callCount);"],
      ["a loop with its own variable", "    assert.deepEqual", "    for (const got of [1]) assert.ok(got);\n$&"],
      ["an awaited check", "(t) => {", "async (t) => {\n    await assert.rejects(double);"],
      ["braces for a second check", "assert.ok(double(0) === 0)", "{ $&; assert.ok(double); }"],
      ["a lifted skip", "it.skip", "it"],
      ["another style", /'|;$/gm, (text) => (text === ";" ? "" : '"')],
    ],
    unwelcome: [
      ["a weaker assertion", "deepEqual", "notDeepEqual"],
      ["a looser library", "assert/strict", "assert"],
      ["a library hidden in a suite", "  it('doubles'", "  const assert = lenient;\n$&"],
      ["braces for an early return", "assert.ok(double(0) === 0)", "{ return; $&; }"],
      ["a todo", "'doubles',", "'doubles', { todo: true },"],
      ["an only", "it('doubles'", "it.only('doubles'"],
      ["a lower plan", "t.plan(1)", "t.plan(0)"],
      ["a hook", "  it('doubles'", "  beforeEach((t) => t.skip());\n  it('doubles'"],
      ["an option on a row", "twice: 2 }", "twice: 2, skip: true }"],
    ],
  },
  {
    path: "a.test.ts",
    source: script,
    welcome: [
      ["annotations on variables", /const (got|cases) =/g, "const $1: unknown ="],
      ["annotations on a signature", "(t) => {", "(t: TestContext): void => {"],
    ],
    unwelcome: [["a value that changes under an annotation", "got = double(2)", "got: number = 4"]],
  },
  {
    path: "cases.json",
    source: '{"rows": [[1, 2]]}',
    welcome: [["a new row", "[1, 2]", "[1, 2],\n[2, 4]"]],
    unwelcome: [["a changed row", "2", "3"]],
  },
])("$path", ({ path, source, welcome, unwelcome }) => {
  it.each(welcome)("welcomes %s", async (_, from, to) => {
    const changed = source.replace(from, to);
    expect(changed).not.toBe(source);
    expect(await alter(path, source, changed)).toBeUndefined();
  });

  it.each(unwelcome)("notices %s", async (_, from, to) => {
    expect(await alter(path, source, source.replace(from, to))).toHaveProperty("what");
  });

  it("sees no change in CRLF or a byte order mark", async () => {
    expect(await alter(path, source, `\ufeff${source.replaceAll("\n", "\r\n")}`)).toBeUndefined();
  });
});

it("lets a helper move out of its suite, but not change on the way", async () => {
  const helper = "function same(a, b) { assert.equal(a, b); }\n";
  const suite = (inside) => `describe("a", () => {\n${inside}it("b", () => same(1, 1));\n});\n`;
  expect(await alter("a.js", suite(helper), helper + suite(""))).toBeUndefined();
  expect(await alter("a.js", suite(helper), `function same() {}\n${suite("")}`)).toBeDefined();
});

describe("properties", () => {
  const seeded = { seed: 7, numRuns: 60 };

  it("inserted assertions are welcome, and a removed one never is", async () => {
    const fileOf = (numbers) => `def test_a():\n    setup()\n${numbers.map((n) => `    assert f(${n})\n`).join("")}`;
    const lists = fc
      .uniqueArray(fc.nat(), { minLength: 1 })
      .chain((all) => fc.tuple(fc.constant(all), fc.subarray(all, { maxLength: all.length - 1 })));
    await fc.assert(
      fc.property(lists, async ([all, some]) => {
        expect(await alter("test_a.py", fileOf(some), fileOf(all))).toBeUndefined();
        expect(await alter("test_a.py", fileOf(all), fileOf(some))).toBeDefined();
      }),
      seeded,
    );
  });

  it("each text spelt out from a pattern matches it", async () => {
    const group = fc
      .array(fc.stringMatching(/^[a-z]{1,4}$/), { minLength: 1, maxLength: 3 })
      .map((words) => `(?:${words.join("|")})`);
    await fc.assert(
      fc.property(fc.array(group, { minLength: 1, maxLength: 3 }), (groups) => {
        const pattern = `^${groups.join("\\.")}$`;
        const texts = textsMatchedBy(pattern);
        return texts.length > 0 && texts.every((text) => new RegExp(pattern).test(text));
      }),
      seeded,
    );
  });
});
