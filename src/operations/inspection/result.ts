import { z } from "zod";

/** A list that may be cut short. */
function some<Item extends z.ZodType>(item: Item): z.ZodObject<{ total: z.ZodInt; items: z.ZodArray<Item> }> {
  return z.object({ total: z.int(), items: z.array(item) });
}

const riskSchema = z.object({ code: z.string(), message: z.string() });

const entryPointSchema = z.object({
  kind: z.enum(["command", "library", "program", "start"]),
  /** What it is called, where that is not its file's name. */
  name: z.string().optional(),
  /** The file, function or command line that it starts, where `file` only declares it. */
  starts: z.string().optional(),
  file: z.string(),
});

export const inspectResultSchema = z.object({
  schema_version: z.literal("patchwarden-inspect/v1"),
  evidence_level: z.literal("P1"),
  /** A folder, or a URL with no credentials. */
  project: z.string(),
  ref: z.string().nullable(),
  commit: z.string().nullable(),
  uncommitted_files: z.int(),
  /** `null` where no runner finds tests that it can run. */
  tests: z
    .object({
      runner: z.string(),
      environment: z.string(),
      /** Whether a run would install the dependencies unasked. */
      installs: z.boolean(),
      files: some(z.string()),
    })
    .nullable(),
  policy: z
    .object({ contracts: z.array(z.string()), demo: z.string().nullable(), metric: z.string().nullable() })
    .nullable(),
  risks: z.array(riskSchema),
  languages: z.array(z.object({ language: z.string(), version: z.string(), file: z.string() })),
  manifests: some(z.string()),
  packages: some(
    z.object({
      ecosystem: z.string(),
      name: z.string(),
      version: z.string(),
      source: z.string().optional(),
      group: z.string().optional(),
      file: z.string(),
    }),
  ),
  entry_points: some(entryPointSchema),
  files: some(z.object({ path: z.string(), bytes: z.int() })).extend({ bytes: z.int() }),
});

export type InspectResult = z.output<typeof inspectResultSchema>;
export type Risk = z.output<typeof riskSchema>;
export type EntryPoint = z.output<typeof entryPointSchema>;
