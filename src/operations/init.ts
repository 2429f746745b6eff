import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { type Policy, policyFile } from "../policy/policy.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { toJson } from "../support/json.ts";
import { defineOperation } from "./operation.ts";

/** Every key, with values that stand in the way of no honest fix. */
const starter: Policy = {
  schema_version: "repair-policy/v1",
  editable_paths: ["**"],
  protected_paths: [policyFile, ".github", ".gitlab-ci.yml"],
  max_attempts: 3,
  required_paths: [],
  known_failures: [],
  allowed_dependencies: [],
  contracts: {},
};

/** Writes a policy to start from. It never replaces one. */
export const init = defineOperation(
  z.strictObject({ repo: z.string().min(1).default(".") }),
  z.object({ schema_version: z.literal("patchwarden-init/v1"), path: z.string() }),
  async ({ repo }) => {
    const path = resolve(repo, policyFile);
    try {
      writeFileSync(path, toJson(starter), { flag: "wx" });
    } catch (error) {
      const exists = (error as NodeJS.ErrnoException).code === "EEXIST";
      throw new SetupError(
        "usage_error",
        exists
          ? `${path} already exists. Edit it, or delete it first.`
          : `Cannot write the policy: ${messageOf(error)}. Check the folder.`,
      );
    }
    return { schema_version: "patchwarden-init/v1" as const, path };
  },
);
