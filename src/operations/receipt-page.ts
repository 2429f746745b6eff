import { writeFileSync } from "node:fs";
import { z } from "zod";
import { htmlOf } from "../evidence/page/html.ts";
import { runPageOf } from "../evidence/page/index.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { isWithin, realPath } from "../support/places.ts";
import { defineOperation } from "./operation.ts";

const options = z.strictObject({
  dir: z.string().min(1),
  out: z.string().min(1).optional(),
  withholdSealed: z.boolean().default(false),
});

const writtenSchema = z.object({
  schema_version: z.literal("patchwarden-html/v1"),
  file: z.string(),
  names_sealed_tests: z.boolean(),
});

/** Writes the view of a run as one HTML file. It checks no signature. */
export const writeReceiptPage = defineOperation(options, writtenSchema, async ({ dir, out, withholdSealed }) => {
  const run = runPageOf(dir, { withholdSealed });
  // The folder may be a stranger's, and its run id must not choose where the file goes.
  const file = realPath(out ?? `patchwarden-${run.run_id.replace(/[^\w-]/g, "_").slice(0, 64)}.html`);
  if (isWithin(file, realPath(dir))) {
    throw new SetupError(
      "usage_error",
      `${file} is inside the run's folder, whose signature a new file would break. Name another place with --out.`,
    );
  }
  const html = await htmlOf(run);
  try {
    writeFileSync(file, html);
  } catch (error) {
    throw new SetupError("usage_error", `Cannot write the page: ${messageOf(error)}. Name another file with --out.`);
  }
  return { schema_version: "patchwarden-html/v1" as const, file, names_sealed_tests: run.sealed?.withheld === false };
});
