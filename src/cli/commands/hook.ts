import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { type Habits, habits, hookEvents, hookedAgents } from "../../operations/agents/agents.ts";
import { beginTask, endTask, type HookAnswer } from "../../operations/agents/hook.ts";
import { parseOptions } from "../../operations/operation.ts";
import { messageOf } from "../../support/errors.ts";
import { parseJson } from "../../support/json.ts";
import { foldersAbove, holdsHome, isFile, realPath } from "../../support/places.ts";
import { printable } from "../../support/text.ts";
import { type Action, attended } from "../action.ts";
import { printJson } from "../output.ts";

const callSchema = z.object({ event: z.enum(hookEvents), agent: z.enum(hookedAgents).default("claude") });

/** The last three are Cursor's. */
const inputSchema = z.object({
  session_id: z.string().optional(),
  cwd: z.string().optional(),
  conversation_id: z.string().optional(),
  workspace_roots: z.array(z.string()).optional(),
  status: z.string().optional(),
});

export const hookAction: Action = async (given, { agent: named, ...flags }) => {
  const { event, agent } = parseOptions(callSchema, { event: given, agent: named });
  const { sendBack, tellUser } = habits[agent];
  const { forAgent, forUser } = await answerTo(event, habits[agent], flags).catch(
    (error: unknown): HookAnswer => ({ forUser: `patchwarden could not judge this task: ${messageOf(error)}` }),
  );
  if (forUser && !tellUser) process.stderr.write(`${printable(forUser)}\n`);
  const leave = event === "start" && agent === "cursor" ? { continue: true } : {};
  printJson(forAgent ? sendBack(forAgent) : { ...leave, ...(forUser && tellUser?.(printable(forUser))) });
  return 0;
};

async function answerTo(event: string, agent: Habits, flags: Record<string, unknown>): Promise<HookAnswer> {
  const parsed = parseJson(await buffer(process.stdin), inputSchema);
  if ("problem" in parsed) throw new Error(`the hook's standard input cannot be used: ${parsed.problem}.`);
  const { conversation_id, session_id = conversation_id, workspace_roots, cwd, status = "completed" } = parsed.value;
  const folder = projectOf(agent, realPath(cwd ?? workspace_roots?.[0] ?? "."));
  const session = session_id ?? folder;
  if (event === "start") beginTask(session, folder);
  // Whoever stopped the agent by hand does not want it started again.
  if (event === "start" || status !== "completed") return {};
  const options = parseOptions((await import("../../operations/options.ts")).runOptions, flags);
  return await attended(true, (context) => endTask(session, options, context));
}

/** The agent may have moved to a folder below the project's. */
function projectOf({ projectVariable = "", hooksFile }: Habits, cwd: string): string {
  const above = [cwd, ...foldersAbove(cwd)].filter((folder) => !holdsHome(folder));
  return process.env[projectVariable] || (above.find((folder) => isFile(join(folder, hooksFile))) ?? cwd);
}
