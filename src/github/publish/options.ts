import { z } from "zod";
import { apiUrl, refName, repositoryName } from "../settings.ts";

/** The flags of `repair` that post its fix. */
export const publishOptions = z
  .object({
    pr: z.boolean().default(false),
    prBase: refName.optional(),
    comment: z.int().positive().optional(),
    githubRepo: repositoryName.optional(),
    githubApiUrl: apiUrl,
    yes: z.boolean().default(false),
  })
  .refine(
    ({ pr, comment }) => pr || comment !== undefined,
    "--yes, --pr-base and the --github flags go with --pr or --comment",
  )
  .refine(({ pr, prBase }) => pr || !prBase, "--pr-base goes with --pr");

export type PublishOptions = z.output<typeof publishOptions>;
