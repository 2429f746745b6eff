import { verify } from "../../operations/verify.ts";
import { SetupError } from "../../support/errors.ts";
import { largestInputBytes, readInput } from "../../support/json.ts";
import { type Action, attended } from "../action.ts";
import { report } from "../summary.ts";

export const verifyAction: Action = async (repo, { json, allowUnproven, patch: file, ...flags }) => {
  const patch = typeof file === "string" ? await readPatch(file) : undefined;
  const result = await attended(json, (context) => verify({ ...flags, repo, patch }, context));
  return report(
    result,
    json,
    result.verdict === "verified" || (result.verdict === "unproven" && allowUnproven === true),
  );
};

/** `-` is standard input. */
async function readPatch(file: string): Promise<Buffer> {
  if (file !== "-") return readInput(file, "the patch");
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    bytes += chunk.length;
    if (bytes > largestInputBytes)
      throw new SetupError("input_too_large", "The patch on standard input is over the limit of 64 MiB.");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
