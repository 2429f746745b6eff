import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { SnippetRuntime, snippetOn } from "../../src/operations/snippet.ts";
import * as opening from "../../src/sandbox/open.ts";
import { lacks } from "../support/parts.ts";
import { broken, cases, fixed, folderWith, warmRuntime } from "./support.ts";

const { runtime, rescue } = warmRuntime();
const execute = runtime.executor(new AbortController().signal);
const run = (code, stdin = "") => execute({ code, stdin });
/** Steps round the driver's rules, to show what the host alone allows. */
const unguarded =
  'import json\nreal = json.dumps.__getattribute__("globals".center(11, "_"))["builtins".center(12, "_")]\n';

it("starts every run from the same state, however the last one ended", async () => {
  const look = `import decimal, random, time
print(random.random(), random.Random().random(), decimal.getcontext().prec, time.time(), id([]), {*"abcdef"}, dir(), input())`;
  const first = await run(look, "a\nb\n");
  expect(first.error).toBeUndefined();
  const spoil = `${unguarded}real["print"] = None\nimport decimal, random, time\ndecimal.getcontext().prec = 3\nrandom.seed(9)\ntime.sleep(5)\n`;
  const endings = {
    "": undefined,
    "while True: pass": "step_limit",
    "x = 'x' * 50_000_000": undefined,
    "import sys, functools\nsys.setrecursionlimit(10**6)\nf = functools.cache(lambda n: f(n + 1))\nf(0)": "stack_limit",
  };
  for (const [ending, stop] of Object.entries(endings)) {
    const spoiled = await run(spoil + ending, "left\nover\n");
    expect([spoiled.stop, spoiled.refusal]).toEqual([stop, undefined]);
    expect(await run(look, "a\nb\n")).toEqual(first);
  }
});

it.skipIf(lacks("sandbox"))(
  "field case: a snippet sees no marker variable or file, even behind the driver's rules, and nor does its process",
  async () => {
    const marker = join(folderWith({ marker: "secret" }), "marker");
    vi.stubEnv("MARKER", "secret");
    const [own, sandboxes] = [new SnippetRuntime({ requireSandbox: true }), vi.spyOn(opening, "openSandbox")];
    onTestFinished(async () => [vi.unstubAllEnvs(), sandboxes.mockRestore(), await own.close()]);
    const jobs = [];
    sandboxes.mockImplementationOnce(async (...given) => {
      const sandbox = await opening.openSandbox(...given);
      return { isolation: sandbox.isolation, run: (job) => jobs.push({ sandbox, job }) && sandbox.run(job) };
    });
    const inOwn = own.executor(new AbortController().signal);
    const withOs = (code) => inOwn({ code: `${unguarded}os = real["__import__"]("os")\n${code}`, stdin: "" });
    expect((await withOs("print(sorted(os.environ))")).stdout).toMatch(/^\[('(PYTHON\w+|LC_CTYPE)',? ?)+\]\n$/);
    expect((await withOs(`print(os.path.exists(${JSON.stringify(marker)}))`)).stdout).toBe("False\n");

    // The same job, with a Node that has no permission model, shows what the sandbox alone hides.
    const [{ sandbox, job }] = jobs;
    const look = `console.log(process.env.MARKER, fs.existsSync(${JSON.stringify(marker)}))`;
    const { log } = await sandbox.run({ ...job, command: [job.command[0], "-e", look], input: undefined });
    expect([sandbox.isolation.sandbox, log]).toEqual(["bubblewrap", "undefined false\n"]);

    expect((await withOs(`real["eval"]("os.system('true')", {"os": os, "builtins".center(12, "_"): real})`)).stop).toBe(
      "host_call",
    );
    for (const name of ["js", "pyodide_js", "_pyodide_core"])
      expect((await withOs(`real["__import__"]("${name}")`)).error.type).toBe("ModuleNotFoundError");
  },
);

it("runs every documented module", async () => {
  const { error, stdout } = await run(
    `from __future__ import annotations
import abc, array, base64, bisect, calendar, cmath, collections.abc, contextlib, copy, csv, difflib, enum, graphlib
import hashlib, heapq, io, itertools, json, keyword, numbers, operator, pprint, queue, re, string, struct, sys, textwrap
import functools, statistics, time, typing, unicodedata
from collections import Counter, namedtuple
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from math import *
@dataclass
class Point:
    x: int
sys.set_int_max_str_digits(0)
steps = functools.cache(lambda n: n and steps(n - 1) + 1)
print(Point(1), namedtuple("P", "a")(2), Counter("aab").most_common(1), enum.Enum("E", "A").A, copy.deepcopy(Point(3)))
print(datetime.strptime("2024-02-28", "%Y-%m-%d") + timedelta(1), calendar.month_name[2], datetime.now().year > 2024)
print(Decimal("0.1") * 3, Fraction(2, 4), sqrt(9), statistics.mean([1, 2]), re.sub("\\d", r"<\\g<0>>", "a1"), steps(900))
print(list(csv.reader(io.StringIO("a,b"))), hashlib.md5(b"").hexdigest()[:4], len(str(9**20000)), "é".encode("cp1252"))
print(time.mktime(time.gmtime(86400)), eval(input()), open(0).read(), file=sys.stdout)`,
    "1 + 1",
  );
  expect(error).toBeUndefined();
  expect(stdout.split("\n")).toEqual([
    "Point(x=1) P(a=2) [('a', 2)] E.A Point(x=3)",
    "2024-02-29 00:00:00 February True",
    "0.3 1/2 3.0 1.5 a<1> 900",
    "[['a', 'b']] d41d 19085 b'\\xe9'",
    "86400.0 2 ",
    "",
  ]);
});

it("hands back output that is longer than a pipe holds", async () => {
  expect((await run("print('\\1' * 60000, end='')")).stdout).toBe("\x01".repeat(60_000));
});

it("sends no expected output to the interpreter's process", async () => {
  const sent = [];
  const spy = vi.spyOn(runtime, "executor").mockReturnValue((request) => {
    sent.push(request);
    return execute(request);
  });
  onTestFinished(() => spy.mockRestore());
  expect((await rescue({ original_code: broken, candidate_code: fixed, test_cases: cases })).fix_verified).toBe(true);
  expect(sent.length).toBeGreaterThanOrEqual(4);
  expect(JSON.stringify(sent)).not.toContain("1234");
});

it("field case: an endless loop and a ten-minute sleep are ended at the limit, and the next snippet runs", async () => {
  for (const candidate_code of ["while True: pass", "import time\ntime.sleep(600)"]) {
    const result = await rescue({ original_code: broken, candidate_code, test_cases: cases });
    expect(result).toMatchObject({ status: "candidate_failed", reasons: [{ code: "timeout" }] });
    expect((await run("print(1)")).stdout).toBe("1\n");
  }
});

it("lets no exit get a candidate past the asserts of a case", async () => {
  const original_code = "def f(n):\n    return n\nprint(int(input()) * 2)\n";
  const test_cases = [{ stdin: "4", expected_stdout: "8", test_code: "assert f(2) == 4" }];
  const judge = async (candidate_code) => (await rescue({ original_code, candidate_code, test_cases })).verdict;
  expect(await judge(`${original_code}raise SystemExit\n`)).toBe("rejected");
  expect(await judge(original_code.replace("return n", "raise SystemExit"))).toBe("rejected");
  expect(await judge(`${original_code.replace("return n", "return n + n")}raise SystemExit\n`)).toBe("verified");
});

const endless = "sum(range(10**15))";

it("kills a loop in C at the time limit", async () => {
  const hasty = new SnippetRuntime({ timeoutSeconds: 0.3 });
  const outcome = await hasty.executor(new AbortController().signal)({ code: endless, stdin: "" });
  expect([outcome.stop, await hasty.close()]).toEqual(["timeout", true]);
});

it("ends a cancelled snippet, and goes on to the next", async () => {
  const cancel = new AbortController();
  const onEvent = ({ type }) => type === "step_started" && setTimeout(() => cancel.abort(), 50);
  const input = { original_code: broken, candidate_code: endless, test_cases: cases };
  expect((await rescue(input, { signal: cancel.signal, onEvent })).reasons[0].code).toBe("cancelled");
  expect((await rescue({ ...input, maxWallSeconds: 0.001 })).fix_verified).toBe(false);
  expect((await run("print(1)")).stdout).toBe("1\n");
});

it("takes snippets in turn, with less memory, one at a time", async () => {
  const small = new SnippetRuntime({ oneAtATime: true, timeoutSeconds: 100 });
  onTestFinished(() => small.close());
  const order = [];
  const judge = (candidate_code, at) =>
    snippetOn(small)({ original_code: broken, candidate_code, test_cases: cases }, { onEvent: () => order.push(at) });
  const results = await Promise.all([`x = "x" * 80_000_000\n${fixed}`, fixed].map(judge));
  expect(results.map(({ reasons }) => reasons[0].code)).toEqual(["memory_limit", "failure_fixed"]);
  expect(order).toEqual(order.toSorted());
});

it("refuses with no sandbox where one is required, and otherwise says what confined it", async () => {
  vi.stubEnv("PATH", folderWith({}));
  onTestFinished(() => vi.unstubAllEnvs());
  const [server, local] = [new SnippetRuntime({ requireSandbox: true }), new SnippetRuntime({ timeoutSeconds: 100 })];
  onTestFinished(() => Promise.all([server.close(), local.close()]));
  const input = { original_code: broken, candidate_code: fixed, test_cases: cases };
  expect(await snippetOn(server)(input)).toMatchObject({
    reasons: [{ code: "sandbox_unavailable" }],
    test_results: [],
  });
  const result = await snippetOn(local)(input);
  expect(result).toMatchObject({ fix_verified: true, sandbox: "none" });
  expect(result.notes.join()).toContain("permission model");
});
