import type { ToolAnnotations } from "@modelcontextprotocol/server";
import type { z } from "zod";
import type { Desk, Watch } from "../jobs/desk.ts";

/** One call of a tool. */
interface Call extends Watch {
  readonly desk: Desk;
  readonly tenant: string;
  /** How long the call may run before it answers with a job to poll. */
  readonly waitMs: number;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  readonly title: string;
  readonly description: string;
  readonly inputSchema: Input;
  readonly outputSchema: Output;
  readonly annotations: ToolAnnotations;
  call(input: z.output<Input>, call: Call): Promise<z.output<Output>>;
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(tool: Tool<Input, Output>): Tool {
  return tool;
}

/** Most tools change nothing of the user's and reach nothing outside. */
export function hints(unlike: ToolAnnotations = {}): ToolAnnotations {
  return { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false, ...unlike };
}
