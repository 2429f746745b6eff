import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { type Policy, policyFile } from "../policy/policy.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { toJson } from "../support/json.ts";
import { habits, hookedAgents } from "./agents/agents.ts";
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

const schema_version = "patchwarden-init/v1" as const;

/** Writes a policy to start from or, with `agent`, that agent's settings. It replaces nothing. */
export const init = defineOperation(
  z.strictObject({
    repo: z.string().min(1).default("."),
    agent: z.enum(hookedAgents).optional(),
    hook: z.boolean().default(false),
  }),
  z.object({
    schema_version: z.literal(schema_version),
    /** The policy, or the file with the agent's MCP entry. */
    path: z.string(),
    files: z.array(z.object({ path: z.string(), changed: z.boolean() })).optional(),
    notes: z.array(z.string()).optional(),
  }),
  async ({ repo, agent, hook }) => {
    if (agent) {
      const { install } = await import("./agents/install.ts");
      return { schema_version, path: resolve(repo, habits[agent].mcpFile), ...install(repo, agent, hook) };
    }
    if (hook) throw new SetupError("usage_error", `--hook goes with --agent ${hookedAgents.join("|")}.`);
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
    return { schema_version, path };
  },
);
