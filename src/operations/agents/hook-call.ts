import { join } from "node:path";
import { z } from "zod";
import { setOff } from "../../evidence/markdown.ts";
import { messageOf } from "../../support/errors.ts";
import { parseJson } from "../../support/json.ts";
import { foldersAbove, holdsHome, isFile, realPath } from "../../support/places.ts";
import { type Context, parseOptions } from "../operation.ts";
import { type Habits, type HookEvent, habits, hookEvents, hookedAgents } from "./agents.ts";
import { beginTask, endTask, type HookAnswer } from "./hook.ts";

const callSchema = z.object({ event: z.enum(hookEvents), agent: z.enum(hookedAgents).default("claude") });

/** The last three are Cursor's. */
const inputSchema = z.object({
  session_id: z.string().optional(),
  cwd: z.string().optional(),
  conversation_id: z.string().optional(),
  workspace_roots: z.array(z.string()).optional(),
  status: z.string().optional(),
});

/**
 * Answers an agent's call of a hook in that agent's own form. `aside` is for the user, where the form has no place for it.
 * A fault in judging is told, and never sends the agent back.
 */
export async function answerHook(
  { event: given, agent: named, ...flags }: Record<string, unknown>,
  input: Buffer,
  context: Context,
): Promise<{ reply: object; aside?: string }> {
  const { event, agent: name } = parseOptions(callSchema, { event: given, agent: named });
  const agent = habits[name];
  const { forAgent, forUser } = await answerTo(event, agent, input, flags, context).catch(
    (error: unknown): HookAnswer => ({
      forUser: `patchwarden could not judge this task:\n${setOff([messageOf(error)])}`,
    }),
  );
  if (forAgent) return { reply: agent.sendBack(forAgent) };
  const reply = { ...(event === "start" && agent.letStart), ...(forUser && agent.tellUser?.(forUser)) };
  return { reply, aside: agent.tellUser ? undefined : forUser };
}

async function answerTo(
  event: HookEvent,
  agent: Habits,
  input: Buffer,
  flags: Record<string, unknown>,
  context: Context,
): Promise<HookAnswer> {
  const parsed = parseJson(input, inputSchema);
  if ("problem" in parsed) throw new Error(`The hook's standard input cannot be used: ${parsed.problem}.`);
  const { conversation_id, session_id = conversation_id, workspace_roots, cwd, status = "completed" } = parsed.value;
  const folder = projectOf(agent, realPath(cwd ?? workspace_roots?.[0] ?? "."));
  const session = session_id ?? folder;
  if (event === "start") beginTask(session, folder);
  // Whoever stopped the agent by hand does not want it started again.
  if (event === "start" || status !== "completed") return {};
  return await endTask(session, parseOptions((await import("../options.ts")).runOptions, flags), context);
}

/** The agent may have moved to a folder below the project's. */
function projectOf({ projectVariable = "", hooksFile }: Habits, cwd: string): string {
  const above = [cwd, ...foldersAbove(cwd)].filter((folder) => !holdsHome(folder));
  return process.env[projectVariable] || (above.find((folder) => isFile(join(folder, hooksFile))) ?? cwd);
}
