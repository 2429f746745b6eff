import { z } from "zod";
import type { RunResult } from "../../evidence/result.ts";
import { SetupError } from "../../support/errors.ts";
import { Scratch } from "../../support/scratch.ts";
import { listSome } from "../../support/text.ts";
import { mebibyte } from "../../support/units.ts";
import type { Context } from "../operation.ts";
import { repair } from "../repair.ts";
import { verify } from "../verify.ts";
import { deliveryOf } from "./delivery.ts";
import { type Grant, underGrant } from "./grant.ts";
import { issueField, mustPassField, patchField, shortText } from "./inputs.ts";
import { repoUrlField, urlWithin, withRemotes } from "./repositories.ts";
import { type RunView, runViewSchema } from "./run-view.ts";
import { type Delivery, defineService } from "./service.ts";

export const longestArchive = 24 * mebibyte;

const sentInput = z.strictObject({
  repo_url: repoUrlField.optional(),
  archive: z
    .string()
    .min(1)
    .max(longestArchive)
    .optional()
    .describe("In place of repo_url: the project as a .tar.gz, in base64."),
  must_pass: mustPassField,
  issue: issueField,
});

export const verifySent = defineService({
  field: "repair",
  input: sentInput.extend({
    patch: patchField.describe("A unified diff, not yet applied."),
    base: shortText.optional().describe("With no patch: the branch against which repo_url's own commits are judged."),
  }),
  output: runViewSchema,
  admit({ patch, base, ...input }, grant) {
    if (patch === undefined && (base === undefined || input.archive))
      throw new SetupError("usage_error", "There is nothing to judge. Give a patch, or a repo_url with a base.");
    const options = underGrant(grant.run, { base, issue: input.issue, mustPass: input.must_pass });
    return onProject(input, grant, (repo, context) => verify({ ...options, repo, patch }, context));
  },
});

export const repairSent = defineService({
  field: "repair",
  input: sentInput,
  output: runViewSchema,
  admit(input, grant) {
    const options = underGrant(grant.repair, { issue: input.issue, mustPass: input.must_pass });
    return onProject(input, grant, (repo, context) => repair({ ...options, repo }, context));
  },
});

function onProject(
  { repo_url, archive }: z.output<typeof sentInput>,
  grant: Grant,
  run: (repo: string, context: Context) => Promise<RunResult>,
): (context: Context) => Promise<Delivery<RunView>> {
  const { sealed } = grant.run;
  if (repo_url !== undefined && archive === undefined) {
    const repo = urlWithin(grant, repo_url);
    return async (context) => deliveryOf(await run(repo, withRemotes(context, grant)), { repo, sealed });
  }
  if (repo_url !== undefined || archive === undefined)
    throw new SetupError("usage_error", "Give either repo_url or archive.");
  if (!grant.takesUploads)
    throw new SetupError(
      "not_allowed",
      "This server runs no uploaded project. Its operator allows that with --allow-uploads.",
    );
  return async (context) => {
    const { unpack } = await import("../../target/archive.ts");
    const scratch = new Scratch();
    try {
      const { folder: repo, leftOut } = await unpack(Buffer.from(archive, "base64"), scratch.folder());
      const result = await run(repo, { ...context, isUpload: true });
      const notes = leftOut.length > 0 ? [`Links and devices in the archive were left out: ${listSome(leftOut)}.`] : [];
      return deliveryOf({ ...result, notes: [...notes, ...result.notes] }, { repo, sealed });
    } finally {
      scratch.remove();
    }
  };
}
