import { doctor } from "../../operations/doctor.ts";
import { oneLine } from "../../support/text.ts";
import type { Action } from "../action.ts";
import { paletteFor, print, printJson } from "../output.ts";

const palette = paletteFor(process.stdout);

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
