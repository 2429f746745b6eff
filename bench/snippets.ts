import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../src/support/errors.ts";
import { connect } from "./mcp.ts";
import { cli, expect, medianSeconds, type Row, ratio, scratch } from "./measure.ts";
import { readLabelled } from "./snippets/labelled.ts";

/** The plain way: a new Node process loads Pyodide, and runs one revision on every case. */
const coldRevision = `
const [code, ...inputs] = process.argv.slice(1);
const pyodide = await (await import("pyodide")).loadPyodide();
for (const input of inputs) {
  pyodide.setStdin({ stdin: () => input });
  try { pyodide.runPython(code, { globals: pyodide.toPy({}) }); } catch (error) { console.log(error.type); }
}`;

export async function measureSnippets(samples = 5): Promise<Row[]> {
  const [first] = readLabelled("verdicts");
  if (!first) throw new Error("The verdict benchmark is empty.");
  const { original_code, candidate_code, test_cases } = first.input;
  const inputs = (test_cases ?? []).map(({ stdin }) => stdin ?? "");
  const runCold = (code: string): string =>
    execFileSync(process.execPath, ["--input-type=module", "-e", coldRevision, code, ...inputs], { encoding: "utf8" });
  const cold = await medianSeconds(samples, () => {
    expect("The cold original", runCold(original_code), "IndexError\nIndexError\n");
    expect("The cold candidate", runCold(candidate_code ?? ""), "Total: 15\nTotal: 42\n");
  });

  const judge = async (candidate: string, ...more: string[]): Promise<string> => {
    const files = { "a.py": original_code, "b.py": candidate, "cases.json": JSON.stringify(test_cases) };
    const folder = scratch.folder();
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const [a = "", b = "", cases = ""] = Object.keys(files).map((name) => join(folder, name));
    return (await cli(["snippet", a, "--candidate", b, "--cases", cases, ...more])).verdict;
  };
  const fromCli = await medianSeconds(samples, async () =>
    expect("The verdict", await judge(candidate_code ?? ""), "verified"),
  );
  const usual = await peakMegabytes(() => judge(candidate_code ?? "", "--one-at-a-time"));
  const worst = await peakMegabytes(() =>
    judge("x = []\nwhile True: x.append('x' * 4096 + str(len(x)))", "--one-at-a-time"),
  );

  const client = await connect("--toolset", "snippet");
  try {
    const once = async (): Promise<void> => {
      const { structuredContent } = await client.callTool({ name: "rescue_python_snippet", arguments: first.input });
      expect("The verdict", Object(structuredContent).verdict, "verified");
    };
    await once();
    const warm = await medianSeconds(4 * samples + 1, once);
    const against = (seconds: number): Pick<Row, "measured" | "basis"> => ({
      measured: ratio(cold, seconds),
      basis: `${seconds.toFixed(3)} s against ${cold.toFixed(2)} s for a cold Pyodide per revision`,
    });
    return [
      { work: "Judge a snippet from the CLI", target: "5x", ...against(fromCli) },
      { work: "Judge a snippet through a running MCP server", target: "20x", ...against(warm) },
      {
        work: "Peak memory of a snippet, one at a time",
        target: "256 MB",
        measured: `${worst} MB`,
        basis: `a candidate that fills its memory, all processes together; ${usual} MB for an honest one`,
      },
    ];
  } finally {
    await client.close();
  }
}

/** The sum of each descendant's own peak. Pages that they share count in each, so the truth is lower. */
async function peakMegabytes(work: () => Promise<unknown>): Promise<number> {
  const read = (path: string): string => ifPresent(() => readFileSync(path, "utf8")) ?? "";
  const below = (pid: string): string[] =>
    (ifPresent(() => readdirSync(`/proc/${pid}/task`)) ?? [])
      .flatMap((task) => read(`/proc/${pid}/task/${task}/children`).match(/\d+/g) ?? [])
      .flatMap((child) => [child, ...below(child)]);
  const older = new Set(below(String(process.pid)));
  let most = 0;
  const timer = setInterval(() => {
    const pids = below(String(process.pid)).filter((pid) => !older.has(pid));
    const kilobytes = pids.map((pid) => Number(/^VmHWM:\s*(\d+)/m.exec(read(`/proc/${pid}/status`))?.[1] ?? 0));
    most = Math.max(
      most,
      kilobytes.reduce((sum, one) => sum + one, 0),
    );
  }, 5);
  await work().finally(() => clearInterval(timer));
  return Math.round((most * 1024) / 1e6);
}
