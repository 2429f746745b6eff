import type { z } from "zod";
import type { Emit } from "../search/events.ts";
import { SetupError } from "../support/errors.ts";
import { describeIssues } from "../support/json.ts";
import { explained } from "../support/storage.ts";
import type { RemoteRestriction } from "../target/remote/access.ts";

export interface Context {
  /** Cancels the run, and ends its processes. */
  readonly signal?: AbortSignal;
  readonly onEvent?: Emit;
  /** A server sets this, to limit the URLs that its callers can name. */
  readonly remotes?: RemoteRestriction;
  /** A server sets this where the folder holds what a caller sent. */
  readonly isUpload?: boolean;
  /** Where a run with no `out` gets its folder. Default: `runs` in the state folder. */
  readonly runsFolder?: string;
}

/** Each thing that patchwarden does is defined once, as this. A door only translates. */
export interface Operation<Input extends z.ZodType, Output extends z.ZodType> {
  (options: z.input<Input>, context?: Context): Promise<z.output<Output>>;
  readonly input: Input;
  readonly output: Output;
}

export function defineOperation<Input extends z.ZodType, Output extends z.ZodType>(
  input: Input,
  output: Output,
  run: (options: z.output<Input>, context: Context) => Promise<z.output<Output>>,
): Operation<Input, Output> {
  const operation = async (options: z.input<Input>, context: Context = {}): Promise<z.output<Output>> =>
    await run(parseOptions(input, options), context).catch((error: unknown) => Promise.reject(explained(error)));
  return Object.assign(operation, { input, output });
}

export function parseOptions<Input extends z.ZodType>(input: Input, options: unknown): z.output<Input> {
  const parsed = input.safeParse(options);
  if (parsed.success) return parsed.data;
  throw new SetupError("usage_error", `Bad option: ${describeIssues(parsed.error, asFlag)}.`);
}

function asFlag(path: string): string {
  return `--${path.replace(/\.\d+$/, "").replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
