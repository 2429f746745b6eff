import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { z } from "zod";
import { runResultSchema } from "../evidence/result.ts";
import { SetupError } from "../support/errors.ts";
import { readInput } from "../support/json.ts";
import { isWithin } from "../support/places.ts";
import { listSome } from "../support/text.ts";
import { isUrl } from "../target/remote/address.ts";
import { defineOperation } from "./operation.ts";
import { runOptions } from "./options.ts";
import { type Receipt, showReceipt, verifyReceipt, withKey } from "./receipt.ts";
import { optionsOfLimits } from "./settings.ts";
import { verifyBy } from "./verify.ts";

const replayOptions = withKey.extend({
  ...runOptions.pick({ out: true, sealed: true, python: true, sandbox: true, image: true }).shape,
  repo: z.string().min(1).optional(),
});
const replaySchema = z.object({
  schema_version: z.literal("patchwarden-replay/v1"),
  matches: z.boolean(),
  differences: z.array(z.string()),
  result: runResultSchema,
});
export type ReplayResult = z.output<typeof replaySchema>;

/** Judges the recorded patch again, on the recorded base, and compares. */
export const replayReceipt = defineOperation(
  replayOptions,
  replaySchema,
  async ({ dir, key, ...overrides }, context) => {
    // The receipt names paths and an interpreter, so only a trusted one is acted on.
    const { problems } = await verifyReceipt({ dir, key });
    if (problems.length > 0)
      throw new SetupError(
        "usage_error",
        `This receipt cannot be trusted, so it was not replayed. ${problems.join(" ")}`,
      );
    const then = await showReceipt({ dir });
    if (then.operation === "snippet")
      throw new SetupError(
        "usage_error",
        `To judge a snippet again, give \`patchwarden snippet\` the files in ${dir}.`,
      );
    const candidate = then.candidates[then.operation === "verify" ? 0 : (then.selected_index ?? -1)];
    const patchFile = join(dir, "candidates", `${candidate?.index}.patch`);
    if (!candidate || !existsSync(patchFile))
      throw new SetupError(
        "usage_error",
        "This run selected no patch, or had none that applied, so there is nothing to replay.",
      );

    const { model_test: recorded } = then;
    const modelTest = recorded
      ? { ...recorded, content: readInput(join(dir, recorded.file), "the model-written test") }
      : undefined;
    const result = await verifyBy(modelTest)(
      {
        ...movedTo(overrides.repo, then.replay),
        ...optionsOfLimits(then.limits),
        ...Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined)),
        patch: readInput(patchFile, "the recorded patch"),
        base: then.base_commit ?? undefined,
        cold: true,
      },
      context,
    );
    const differences = compare(then, candidate, await showReceipt({ dir: result.out }));
    return { schema_version: "patchwarden-replay/v1" as const, matches: differences.length === 0, differences, result };
  },
);

/** What lay inside the project has moved with it. */
function movedTo(repo: string | undefined, recorded: Receipt["replay"]): Receipt["replay"] {
  const moved = (path: string | undefined): string | undefined =>
    repo && path && isWithin(path, recorded.repo) ? inProject(repo, relative(recorded.repo, path)) : path;
  const inProject = (project: string, path: string): string => (isUrl(project) ? path : resolve(project, path));
  const { sealed, publicTest, python } = recorded;
  return { ...recorded, sealed: moved(sealed), publicTest: moved(publicTest), python: moved(python) };
}

function compare(then: Receipt, candidate: Receipt["candidates"][number], now: Receipt): string[] {
  const base = then.base_commit ? "base_commit" : "target_digest_before";
  const fields = [
    ["verdict", candidate.verdict, now.verdict],
    // A quick rejection may name another of the patch's faults first.
    ...(candidate.verdict === "rejected" ? [] : [["status", candidate.status, now.candidates[0]?.status]]),
    ...([base, "policy_digest", "sealed_digest"] as const).map((field) => [field, then[field], now[field]]),
  ];
  const [before, after] = [then.test_file_hashes, now.test_file_hashes];
  const tests = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  return [
    ...fields
      .filter(([, was, is]) => was !== is)
      .map(([what, was, is]) => `The ${what} was ${was}, and is now ${is ?? "absent"}.`),
    ...(tests.length > 0 ? [`These test files are not as they were: ${listSome(tests)}.`] : []),
  ];
}
