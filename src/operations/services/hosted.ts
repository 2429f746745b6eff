import { z } from "zod";
import type { RunResult } from "../../evidence/result.ts";
import type { Referee } from "../../referee/referee.ts";
import { runOptions } from "../options.ts";
import { largestFileBytes, prepare, verifyPrepared } from "../preparation.ts";
import { repair } from "../repair.ts";
import { deliveryOf } from "./delivery.ts";
import { dossierOf, dossierSchema, failureOf, failureSchema } from "./dossier.ts";
import { type Grant, underGrant } from "./grant.ts";
import { issueField, mustPassField, shortText } from "./inputs.ts";
import { Redaction } from "./redaction.ts";
import { repoUrlField, urlWithin, withRemotes } from "./repositories.ts";
import { runViewSchema } from "./run-view.ts";
import { type Delivery, defineService, type Service } from "./service.ts";

const hostedInput = z.strictObject({ repo_url: repoUrlField, must_pass: mustPassField, issue: issueField });

/** It has no verdict, so that nobody takes it for one. */
const reproductionSchema = z.object({
  status: z.enum(["failure_reproduced", "no_failure", "could_not_run"]),
  verified_repair: z.literal(false).describe("Nothing has been fixed."),
  repo_url: z.string(),
  commit: z.string().nullable(),
  ...runViewSchema.pick({ untrusted: true, reasons: true, evidence_level: true, evidence_shows: true }).shape,
  ...runViewSchema.pick({ set_aside: true, notes: true, run_id: true, artifacts: true }).shape,
  ...failureSchema.partial().shape,
});

const preparationSchema = reproductionSchema.extend(dossierSchema.partial().shape);

export const reproduceProject = defineService({
  field: "reproduction",
  input: hostedInput.omit({ issue: true }),
  output: reproductionSchema,
  admit: (input, grant) => runBase(input, grant, async () => ({})),
});

export const prepareRepair = defineService({
  field: "preparation",
  input: hostedInput.extend({
    paths: z.array(shortText).max(20).default([]).describe("Files to show, in place of the likeliest."),
  }),
  output: preparationSchema,
  admit: ({ paths, ...input }, grant) => runBase(input, grant, (referee) => dossierOf(referee, paths)),
});

export const verifyChanges = defineService({
  field: "repair",
  input: hostedInput.extend({
    expected_commit: z.string().regex(/^([\da-f]{40}|[\da-f]{64})$/, "give the preparation's commit in full"),
    expected_baseline_sha256: z.string().regex(/^[\da-f]{64}$/, "give the preparation's baseline_sha256"),
    changes: z
      .array(z.strictObject({ path: shortText, content: z.string().max(2 * largestFileBytes) }))
      .min(1)
      .max(20)
      .describe("Whole files, each from the prepared inventory."),
  }),
  output: runViewSchema,
  admit({ expected_commit: commit, expected_baseline_sha256: baselineSha256, changes, ...input }, grant) {
    const options = runOptions.parse(underGrant(grant.run, askedFor(input, grant)));
    const prepared = { commit, baselineSha256, changes };
    return async (context) => deliveryOf(await verifyPrepared(options, prepared, withRemotes(context, grant)), options);
  },
});

export const repairRepository = defineService({
  field: "repair",
  input: hostedInput,
  output: runViewSchema,
  admit(input, grant) {
    const options = underGrant(grant.repair, askedFor(input, grant));
    return async (context) => deliveryOf(await repair(options, withRemotes(context, grant)), options);
  },
});

function askedFor(input: z.output<typeof hostedInput>, grant: Grant): z.input<typeof runOptions> {
  return { repo: urlWithin(grant, input.repo_url), mustPass: input.must_pass, issue: input.issue };
}

function runBase(
  input: z.output<typeof hostedInput>,
  grant: Grant,
  study: (referee: Referee) => Promise<Partial<z.output<typeof dossierSchema>>>,
): ReturnType<Service<z.ZodObject, typeof preparationSchema>["admit"]> {
  const options = runOptions.parse(underGrant(grant.run, askedFor(input, grant)));
  return async (context): Promise<Delivery<z.output<typeof preparationSchema>>> => {
    const { result, found } = await prepare(options, withRemotes(context, grant), async (referee) => ({
      failure: failureOf(referee),
      dossier: await study(referee),
    }));
    const { result: view, ...files } = deliveryOf(result, options);
    const failure = found && new Redaction(result, options).all(found.failure);
    const facts = { status: statusOf(result), verified_repair: false, repo_url: input.repo_url };
    return { result: preparationSchema.parse({ ...view, ...facts, ...failure, ...found?.dossier }), ...files };
  };
}

function statusOf({ verdict }: RunResult): z.output<typeof reproductionSchema>["status"] {
  return verdict === "inconclusive" ? "could_not_run" : verdict === "unproven" ? "no_failure" : "failure_reproduced";
}
