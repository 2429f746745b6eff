import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { verifyReceipt } from "../../src/operations/receipt.ts";
import { sha256 } from "../../src/support/digest.ts";
import { serve } from "../proposers/server.ts";
import { cli, cliJson } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { broken, cases, fixed, folderWith, notebookOf, warmRuntime } from "./support.ts";

const { rescue } = warmRuntime();

it("finds a fix with no model, and signs the evidence", async () => {
  const result = await rescue({ original_code: broken, test_cases: cases, reported_error: "KeyError: 3" });
  expect(result).toMatchObject({ status: "fix_verified", fixed_code: fixed });
  expect(result.cause).toMatch(/^Nothing is called tow .* line 3/);
  expect(result.notes.join()).toContain("The reported KeyError came in no case");
  expect(result.test_results[1]).toMatchObject({ before: { error_type: "NameError" }, after: { stdout: "1234\n" } });
  expect((await verifyReceipt({ dir: result.out })).problems).toEqual([]);
  const evidence = JSON.parse(readFileSync(join(result.out, "evidence.json"), "utf8"));
  expect(evidence).toMatchObject({ evidence_level: "S2", test_results: [{ name: "small" }, { name: "large" }] });
});

it.each([
  ["def f(x):\ny = x * 2\nreturn y\nprint(f(4))\n", "def f(x):\n    y = x * 2\n    return y\nprint(f(4))\n"],
  ["x = 8\r\n  print(x)\r\n", "x = 8\r\nprint(x)\r\n"],
  [
    "x = 2\nif x < 1\n    print x\nelse if x => 2\n    print “8”\n",
    'x = 2\nif x < 1:\n    print(x)\nelif x >= 2:\n    print("8")\n',
  ],
])("mends a beginner's slips in %j", async (original_code, right) => {
  expect((await rescue({ original_code, test_cases: [{ expected_stdout: "8" }] })).fixed_code).toBe(right);
});

it("only suggests a fix where nothing is expected, and none for a program that waits for input", async () => {
  const file = join(folderWith({ "a.py": "if 1\n    print(2)\n" }), "a.py");
  expect(await rescue({ original_code: "if 1\n    print(2)\n", applyTo: file })).toMatchObject({
    ...{ status: "no_expected_output", fixed_code: null, applied: false },
    suggested_code: "if 1:\n    print(2)\n",
  });
  expect(await rescue({ original_code: broken })).toMatchObject({ status: "no_expected_output", suggested_code: null });
});

it("freezes a model's cases before it asks for a fix, and refuses the model's cheat", async () => {
  const original_code = "def double(n):\n    return n + 2\n";
  const draft = (test_code) => ({ cases: [{ name: "five", stdin: "", test_code, expected_stdout: "10\n" }] });
  const patch = (replace) => ({
    cause: "It adds.",
    edits: [{ path: "snippet.py", search: "    return n + 2", replace }],
  });
  const replies = [
    draft("print(dubble(5))"),
    draft("print(double(5))"),
    patch("    return 10"),
    patch("    return n * 2"),
  ];
  const server = await serve((response, at) => {
    const choices = [{ message: { content: JSON.stringify(replies[at]) }, finish_reason: "stop" }];
    response.setHeader("content-type", "application/json").end(JSON.stringify({ choices }));
  });
  const events = [];
  const result = await rescue(
    { original_code, baseUrl: server.url, model: "m" },
    { onEvent: (event) => events.push(event) },
  );
  expect(result).toMatchObject({
    fixed_code: original_code.replace("+", "*"),
    test_results: [{ written_by: "model" }],
  });
  expect(server.requests[1].body).toContain("is itself at fault");
  expect(server.requests[3].body).toContain("prints_expected_output");
  const at = (type) => events.findIndex((event) => event.type === type);
  expect(at("proposer_chosen")).toBeLessThan(at("consulting"));
  expect(at("test_frozen")).toBeLessThan(at("round_started"));
  expect(events[at("test_frozen")].sha256).toBe(sha256(readFileSync(join(result.out, "cases.json"))));
});

it.skipIf(lacks("sandbox"))("takes a command's fix, but no change to the cases", async () => {
  const ask = (modelCmd) => rescue({ original_code: broken, test_cases: cases, modelCmd, maxAttempts: 1 });
  expect((await ask("sed -i s/tow/two/ snippet.py")).fixed_code).toBe(fixed);
  const refused = await ask("sed -i -e s/tow/two/ -e s/1234/1/ snippet.py cases.json");
  expect(refused.status).toBe("no_fix_found");
  expect(refused.reasons.map(({ code }) => code)).toContain("outside_editable_allowlist");
});

it("repairs a notebook's cell in place from the CLI, and keeps every other byte", async () => {
  const cells = ["%matplotlib inline\nn = int(input())", "%%bash\nls", "%time two = 2\n!ls\nprint(n * tow)"];
  const saved = `\ufeff${notebookOf(...cells).replaceAll("\n", "\r\n")}`;
  const cwd = folderWith({
    "my notes é.ipynb": saved,
    "cases.json": Buffer.from(`\ufeff${JSON.stringify({ test_cases: cases })}\r\n`, "utf16le"),
  });
  const result = await cliJson(["snippet", "my notes é.ipynb", "--cases", "cases.json", "--apply"], { cwd });
  expect(result).toMatchObject({ code: 0, applied: true });
  expect(result.cause).toContain("cell 4, line 3");
  expect(readFileSync(join(cwd, "my notes é.ipynb"), "utf8")).toBe(saved.replace("tow", "two"));
});

it("takes no lack of Jupyter for a notebook's bug", async () => {
  const [original_code, candidate_code] = [notebookOf("display(8)"), "print(8)"];
  expect((await rescue({ original_code, candidate_code, test_cases: cases })).reasons[0].code).toBe("base_cannot_run");
});

it("reads standard input with a BOM and CRLF, and exits 1 for a wrong candidate", async () => {
  const cwd = folderWith({ "b.py": "print('\\x1b[2J')", "cases.json": JSON.stringify(cases) });
  const input = `\ufeff${broken.replaceAll("\n", "\r\n")}`;
  const { code, stdout } = await cli(["snippet", "--candidate", "b.py", "--cases", "cases.json"], { cwd, input });
  expect(code).toBe(1);
  expect(stdout).toMatch(/Cause: Nothing is called tow.*REJECTED \(S1\)/s);
  expect(stdout).not.toContain("\x1b");
});

it("exits 2 for cases that it cannot read", async () => {
  const cwd = folderWith({ "a.py": broken, "cases.json": '[{"expected": "8"}]' });
  const result = await cliJson(["snippet", "a.py", "--cases", "cases.json"], { cwd });
  expect(result).toMatchObject({ code: 2, reasons: [{ message: expect.stringContaining("expected_stdout") }] });
});

it("writes nothing over a file that has changed since it was read", async () => {
  const applyTo = join(folderWith({ "a.py": "newer" }), "a.py");
  const result = await rescue({ original_code: broken, candidate_code: fixed, test_cases: cases, applyTo });
  expect([result.reasons[0].code, readFileSync(applyTo, "utf8")]).toEqual(["apply_failed", "newer"]);
});
