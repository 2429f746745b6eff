import { buffer } from "node:stream/consumers";
import type { RunResult } from "../evidence/result.ts";
import { check } from "../operations/check.ts";
import { type PlayedScene, playDemos } from "../operations/demo.ts";
import { doctor } from "../operations/doctor.ts";
import { init } from "../operations/init.ts";
import type { Context } from "../operations/operation.ts";
import { replayReceipt, showReceipt, verifyReceipt } from "../operations/receipt.ts";
import { repair } from "../operations/repair.ts";
import { verify } from "../operations/verify.ts";
import { readInput } from "../support/json.ts";
import { oneLine } from "../support/text.ts";
import { paletteFor, print, printJson } from "./output.ts";
import { Progress } from "./progress.ts";
import { summaryOf } from "./summary.ts";

type Action = (argument: string, flags: Record<string, unknown>) => Promise<number>;

const palette = paletteFor(process.stdout);

export const verifyAction: Action = async (repo, { json, allowUnproven, patch: file, ...flags }) => {
  const patch =
    typeof file !== "string" ? undefined : file === "-" ? await buffer(process.stdin) : readInput(file, "the patch");
  const result = await attended(json, (context) => verify({ ...flags, repo, patch }, context));
  return report(
    result,
    json,
    result.verdict === "verified" || (result.verdict === "unproven" && allowUnproven === true),
  );
};

export const repairAction: Action = async (repo, { json, ...flags }) => {
  const result = await attended(json, (context) => repair({ ...flags, repo }, context));
  return report(result, json, result.verdict === "verified");
};

export const checkAction: Action = async (repo, { json, ...flags }) => {
  const result = await attended(json, (context) => check({ ...flags, repo }, context));
  return report(result, json, result.passed);
};

export const initAction: Action = async (repo, { json }) => {
  const result = await init({ repo });
  return answer(result, json, true, [`Wrote ${result.path}. Commit it: the base's policy does the judging.`]);
};

export const doctorAction: Action = async (repo, { json, ...flags }) => {
  const result = await doctor({ ...flags, repo });
  const mark = (ok: boolean, essential: boolean): string =>
    ok ? palette.green("ok     ") : essential ? palette.red("broken ") : palette.yellow("missing");
  if (json) printJson(result);
  else
    for (const { name, ok, essential, detail } of result.checks)
      print(`${mark(ok, essential)} ${name.padEnd(12)} ${oneLine(detail)}`);
  return result.ok ? 0 : 2;
};

export const demoAction: Action = async (name, { json }) => {
  const scenes: PlayedScene[] = [];
  const onScene = (title: string): void => (json ? undefined : print(palette.bold(`\n== ${title}`)));
  await attended(true, async (context) => {
    for await (const scene of playDemos(name, { ...context, onScene })) {
      scenes.push(scene);
      if (!json) print(summaryOf(scene.result, palette));
    }
  });
  const surprises = scenes.filter(({ as_expected }) => !as_expected).map(({ title }) => `Not as expected: ${title}`);
  return answer({ ok: surprises.length === 0, scenes }, json, surprises.length === 0, [
    "",
    ...(surprises.length > 0 ? surprises : ["Every demo ended as it should."]),
  ]);
};

export const receiptVerifyAction: Action = async (dir, { json, ...flags }) => {
  const result = await verifyReceipt({ ...flags, dir });
  const valid = [`VALID: every file is as it was signed, by the key ${result.key_id.slice(0, 16)}.`];
  return answer(
    result,
    json,
    result.valid,
    result.valid ? valid : ["NOT VALID:", ...result.problems.map((problem) => `  - ${problem}`)],
  );
};

export const receiptShowAction: Action = async (dir, { json }) => {
  const receipt = await showReceipt({ dir });
  return answer(receipt, json, true, [
    `Run:       ${receipt.run_id} (${receipt.operation}), by ${receipt.actor}, at ${receipt.finished_at}`,
    `Project:   ${receipt.replay.repo}`,
    `Base:      ${receipt.base_commit ?? `working tree ${receipt.target_digest_before}`}`,
    `Verdict:   ${receipt.verdict}`,
    ...receipt.reasons.map(({ code, message }) => `  - ${code}: ${message}`),
    `Selection: ${receipt.selection}`,
    ...receipt.candidates.map(
      ({ index, status, sha256 }) => `  ${index === receipt.selected_index ? "*" : "-"} ${index} ${status} ${sha256}`,
    ),
    "The signature was not checked; `patchwarden receipt verify` does that.",
  ]);
};

export const receiptReplayAction: Action = async (dir, { json, ...flags }) => {
  const replay = await attended(json, (context) => replayReceipt({ ...flags, dir }, context));
  const { verdict, reasons, out } = replay.result;
  const outcome = replay.matches
    ? [`SAME: the patch is again ${verdict}.`]
    : ["DIFFERENT:", ...replay.differences, ...reasons.map(({ message }) => `  - ${message}`)];
  const exitCode = answer({ verdict, reasons, ...replay }, json, replay.matches, [...outcome, `Evidence: ${out}`]);
  return verdict === "inconclusive" ? 2 : exitCode;
};

/** Shows progress, and turns Ctrl-C into an orderly end with its evidence. A second one ends the process at once. */
async function attended<T>(quiet: unknown, run: (context: Context) => Promise<T>): Promise<T> {
  const cancel = new AbortController();
  const progress = quiet ? undefined : new Progress();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => cancel.abort());
  try {
    return await run({ signal: cancel.signal, onEvent: progress?.show });
  } finally {
    progress?.end();
  }
}

function report(result: RunResult, json: unknown, succeeded: boolean): number {
  if (json) printJson(result);
  else print(summaryOf(result, palette));
  return result.verdict === "inconclusive" ? 2 : succeeded ? 0 : 1;
}

function answer(result: object, json: unknown, succeeded: boolean, lines: readonly string[]): number {
  if (json) printJson(result);
  else print(lines.map(oneLine).join("\n"));
  return succeeded ? 0 : 1;
}
