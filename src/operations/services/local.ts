import { z } from "zod";
import type { RunResult } from "../../evidence/result.ts";
import { repair } from "../repair.ts";
import { verify } from "../verify.ts";
import { deliveryOf } from "./delivery.ts";
import { type Grant, underGrant } from "./grant.ts";
import { issueField, mustPassField, patchField, shortText } from "./inputs.ts";
import { placeWithin, projectWithin } from "./roots.ts";
import { type RunView, runViewSchema } from "./run-view.ts";
import { type Delivery, defineService } from "./service.ts";

const localInput = z.strictObject({
  repo: shortText.default(".").describe("The project's folder: absolute, or relative to the server's first root."),
  base: shortText.optional().describe("The revision to take as the base, such as the commit at which the work began."),
  must_pass: mustPassField,
  issue: issueField,
  sealed: shortText.optional().describe("Tests for a separate run, which the patched code cannot read."),
  public_test: shortText.optional().describe("A script to judge by its exit code, where there is no test framework."),
  artifact: shortText.optional().describe("The file that a fix must deliver. A sealed script is given its path."),
});

export const verifyPatch = defineService({
  field: "repair",
  input: localInput.extend({
    patch: patchField.describe(
      "A unified diff, not yet applied. Without it, all that the working tree has since base (default HEAD).",
    ),
  }),
  output: runViewSchema,
  admit({ patch, ...input }, grant) {
    const options = underGrant(grant.run, askedFor(input, grant));
    return async (context) => delivered(await verify({ ...options, patch }, context), options, grant);
  },
});

export const repairProject = defineService({
  field: "repair",
  input: localInput,
  output: runViewSchema,
  admit(input, grant) {
    const options = underGrant(grant.repair, askedFor(input, grant));
    return async (context) => delivered(await repair(options, context), options, grant);
  },
});

/** Paths go on as real ones, so that what was checked is what is opened. */
function askedFor(input: z.output<typeof localInput>, grant: Grant): z.input<typeof repair.input> & { repo: string } {
  const { base, issue, artifact, must_pass: mustPass } = input;
  const repo = projectWithin(grant, input.repo);
  const [sealed, publicTest] = (["sealed", "public_test"] as const).map(
    (name) => input[name] && placeWithin(grant, name, input[name], repo),
  );
  return { repo, base, issue, artifact, mustPass, sealed, publicTest };
}

/** An agent on the same machine can apply the patch from the run's folder, unless that names sealed tests. */
function delivered(run: RunResult, options: { repo: string; sealed?: string }, grant: Grant): Delivery<RunView> {
  const { result, ...files } = deliveryOf(run, options);
  return { result: grant.isNetworked || options.sealed ? result : { ...result, folder: run.out }, ...files };
}
