import { z } from "zod";
import type { Grant } from "../../operations/services/grant.ts";
import { apiUrl, commitId, keepFromSandboxes, refName, repositoryName, type Token, tokenIn } from "../settings.ts";

export const actionsRights = "read and write access to Actions";

/** The server and the workflow both hold these. */
export const payloadLimits = z.object({
  actionsMaxFiles: z.int().min(1).max(20).default(3),
  actionsMaxCharacters: z.int().min(1).max(55_000).default(12_000),
});

export type PayloadLimits = z.output<typeof payloadLimits>;

/** The operator's flags. With any of them, a server runs no repository's code itself. */
export const actionsOptions = payloadLimits.extend({
  actionsRepo: z.string("name the repository that holds the workflow").pipe(repositoryName),
  actionsCommit: z.string("give the commit that the workflow must run from").pipe(commitId),
  actionsRef: refName.default("main"),
  actionsWorkflow: z
    .string()
    .regex(/^[\w.-]+\.ya?ml$/, "give a file's name in .github/workflows")
    .default("patchwarden-backend.yml"),
  actionsPoll: z.number().min(0.01).max(600).default(5),
  actionsPatience: z.number().min(0.1).max(3600).default(60),
  githubApiUrl: apiUrl,
});

export type ActionsOptions = z.output<typeof actionsOptions>;

/** It has a variable of its own, so that a token with wider rights is never picked up by chance. */
export function actionsToken(grant: Grant): Token {
  const token = tokenIn(["PATCHWARDEN_ACTIONS_TOKEN"], actionsRights);
  keepFromSandboxes(token, grant.repair.passEnv);
  return token;
}
