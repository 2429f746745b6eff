import { z } from "zod";
import type { Files } from "../patch/change.ts";
import { sha256 } from "../support/digest.ts";
import { SetupError } from "../support/errors.ts";
import { didYouMean } from "../support/text.ts";
import { parseUserJson } from "../support/user-file.ts";

export const policyFile = ".repair-policy.json";

const longestPattern = 4096;
/** Each one multiplies the time to refuse a name by that name's length. */
const mostStarsInName = 4;

/** A misspelt key would silently drop a protection, so it is an error that names the near one. */
function closedObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  const explain = (key: string): string =>
    `unknown key "${key}".${didYouMean(key, known) || ` The keys are ${known.join(", ")}.`}`;
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? issue.keys.map(explain).join(" ") : undefined),
  });
}

/** Each of these would match no path, or not the paths meant, and so drop a protection without a word. */
export const pathPattern = z
  .string()
  .min(1)
  .max(longestPattern, { abort: true })
  .regex(/^(?![/!]|\.\/!|(.*\/)?\.\.(\/|$))[^\\]*$/, {
    error: 'write a path or glob relative to the project, with "/" between folders and no "..", leading "/" or "!"',
  })
  .regex(/^(?!\s|.*\s$)/, { error: "remove the space at the start or end of this path" })
  .regex(/^(?!.*[!?*+@]\(.*\|)(?!.*!\()/, { error: "extended globs are not supported; write {a,b} for a choice" })
  .refine((pattern) => pattern.split(/[/,]/).every((name) => name.split(/\*+/).length <= mostStarsInName + 1), {
    error: `write at most ${mostStarsInName} "*" in one name`,
  });

const testIds = z.array(z.string().min(1));

const contract = closedObject({
  requirement: z.string().min(1).describe("The duty in words. Proposers are shown it."),
  tests: testIds.min(1).describe("Test ids, or the files, classes or suites that hold them, which prove the duty."),
});

const paths = z.array(pathPattern);
const oneLine = z.string().regex(/^(?=.*\S).+$/, { error: "write one line of text" });

const claim = {
  command: oneLine.describe("A shell command, run in the project's folder with no network."),
  exercises: paths.min(1).describe("The code that it shows off. A patch that changes other code gets no credit."),
  timeout_seconds: z.number().positive().max(86_400).default(120),
};

const demo = closedObject({
  ...claim,
  scripts: paths.describe("The files that make up the demo. A patch that changes one gets no credit."),
  output: z.array(oneLine).min(1).describe("Whole lines that it must print, in this order."),
  documented_in: pathPattern.default("README.md").describe("The file that gives the command and those lines."),
});

const metric = closedObject({
  ...claim,
  scripts: paths.min(1).describe("The files that do the measuring. A patch that changes one gets no credit."),
  name: oneLine.describe('The command prints a line "NAME: NUMBER".'),
  value: z.number().describe("The stated value."),
  tolerance: z.number().min(0).describe("How far the measured value may lie from it, either way."),
  dataset: paths.min(1).describe("The data's files."),
  configuration: paths.default([]).describe("The files that hold its settings."),
  seed: z.int().min(0).max(4_294_967_295).describe("Given to the command as SEED and PYTHONHASHSEED."),
});

export type Demo = z.output<typeof demo>;
export type Metric = z.output<typeof metric>;

export const policySchema = closedObject({
  $schema: z.string().optional(),
  schema_version: z.literal("repair-policy/v1").optional(),
  editable_paths: z.array(pathPattern).optional().describe("A patch may change only these. Default: any path."),
  protected_paths: z.array(pathPattern).default([]).describe("A patch that touches one of these is rejected."),
  max_attempts: z.int().min(1).max(1000).default(3).describe("The most rounds of proposals in a repair."),
  required_paths: z.array(pathPattern).default([]).describe("A fix must change each of these."),
  known_failures: testIds.default([]).describe("Failing tests to set aside."),
  allowed_dependencies: z
    .array(z.string().min(1))
    .default([])
    .describe("Packages that a patch may add, or take from a new source."),
  contracts: z.record(z.string().min(1), contract).default({}).describe("Named duties that a fix must keep."),
  demo: demo.optional().describe("The documented demo. Running it earns the evidence level P4."),
  metric: metric.optional().describe("A stated metric. Reproducing it earns the evidence level P5."),
}).meta({ title: "patchwarden repair policy" });

export type Policy = z.output<typeof policySchema>;

export interface LoadedPolicy {
  readonly policy: Policy;
  /** Of the file's bytes; `null` where the project has no policy. */
  readonly digest: string | null;
}

export function loadPolicy(base: Files): LoadedPolicy {
  const file = base.read(policyFile);
  const refuse = (problem: string): Error =>
    new SetupError("invalid_policy", `${policyFile} cannot be used: ${problem}`);
  if (!file && [...base.paths].some((path) => path.startsWith(`${policyFile}/`)))
    throw refuse("it is a folder. Put the policy's file in its place.");
  if (!file) return { policy: policySchema.parse({}), digest: null };
  if (file.mode === "symlink") throw refuse("it is a symlink. Put the policy's file in its place.");
  const parsed = parseUserJson(file.content, policySchema);
  if ("problem" in parsed) throw refuse(parsed.problem);
  return { policy: parsed.value, digest: sha256(file.content) };
}

export function policyJsonSchema(): unknown {
  return z.toJSONSchema(policySchema, { io: "input" });
}
