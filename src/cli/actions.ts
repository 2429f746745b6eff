import type { RunResult } from "../evidence/result.ts";
import { check } from "../operations/check.ts";
import { type PlayedScene, playDemos } from "../operations/demo.ts";
import { doctor } from "../operations/doctor.ts";
import { init } from "../operations/init.ts";
import { repair } from "../operations/repair.ts";
import { verify } from "../operations/verify.ts";
import { SetupError } from "../support/errors.ts";
import { readInput } from "../support/json.ts";
import { oneLine } from "../support/text.ts";
import { type Action, answer, attended } from "./action.ts";
import { paletteFor, print, printJson } from "./output.ts";
import { summaryOf } from "./summary.ts";

export * from "./receipt-actions.ts";

const largestPipedBytes = 64 * 1024 * 1024;
const palette = paletteFor(process.stdout);

export const verifyAction: Action = async (repo, { json, allowUnproven, patch: file, ...flags }) => {
  const patch = typeof file === "string" ? await readPatch(file) : undefined;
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
      // The demo's copy of the project is about to go, so there is nowhere to apply the patch.
      if (!json) print(summaryOf({ ...scene.result, root: null }, palette));
    }
  });
  const surprises = scenes.filter(({ as_expected }) => !as_expected).map(({ title }) => `Not as expected: ${title}`);
  return answer(
    { schema_version: "patchwarden-demo/v1", ok: surprises.length === 0, scenes },
    json,
    surprises.length === 0,
    ["", ...(surprises.length > 0 ? surprises : ["Every demo ended as it should."])],
  );
};

function report(result: RunResult, json: unknown, succeeded: boolean): number {
  if (json) printJson(result);
  else print(summaryOf(result, palette));
  return result.verdict === "inconclusive" ? 2 : succeeded ? 0 : 1;
}

/** `-` is standard input. */
async function readPatch(file: string): Promise<Buffer> {
  if (file !== "-") return readInput(file, "the patch");
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    bytes += chunk.length;
    if (bytes > largestPipedBytes)
      throw new SetupError("input_too_large", "The patch on standard input is over the limit of 64 MiB.");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
