import { z } from "zod";

/** What the shims report about the inside of a test, for a search. None of it decides a verdict. */

export const coveredSchema = z.object({
  /** The test's unit; empty for the lines that run while modules load. One unit's reports add up. */
  unit: z.string(),
  lines: z.record(z.string(), z.array(z.number())),
  /** The project's frames in the test's failure, innermost first. */
  frames: z.array(z.object({ file: z.string(), line: z.number() })),
});
export type Covered = z.output<typeof coveredSchema>;

/** A value in either language. `held` numbers an object that the shim keeps, and needs to make the value again. */
export type Value =
  | { readonly kind: "integer" | "float"; readonly value: number }
  | { readonly kind: "string" | "bytes"; readonly value: string }
  | { readonly kind: "boolean"; readonly value: boolean }
  | { readonly kind: "list" | "tuple" | "set"; readonly parts: readonly Value[] }
  | {
      /** `built`: its constructor makes it from its parts. `opaque`: it can only be copied, and its parts are for show. */
      readonly kind: "mapping" | "built" | "opaque";
      readonly text: string;
      readonly held: number;
      readonly labels: readonly string[];
      readonly parts: readonly Value[];
    };

const valueSchema: z.ZodType<Value> = z.lazy(() =>
  z.discriminatedUnion("kind", [
    z.object({ kind: z.enum(["integer", "float"]), value: z.number() }),
    z.object({ kind: z.enum(["string", "bytes"]), value: z.string() }),
    z.object({ kind: z.literal("boolean"), value: z.boolean() }),
    z.object({ kind: z.enum(["list", "tuple", "set"]), parts: z.array(valueSchema) }),
    z.object({
      kind: z.enum(["mapping", "built", "opaque"]),
      text: z.string(),
      held: z.number(),
      labels: z.array(z.string()),
      parts: z.array(valueSchema),
    }),
  ]),
);

export const callSchema = z.object({
  name: z.string(),
  /** A `method` or `property` has its object as its first argument. */
  form: z.enum(["function", "constructor", "method", "property"]),
  /** Whether a test made the call itself. */
  direct: z.boolean(),
  args: z.array(valueSchema).readonly(),
  /** For each argument; empty where it goes by position. */
  keywords: z.array(z.string()),
});
export type Call = z.output<typeof callSchema>;

const answerSchema = z.discriminatedUnion("ending", [
  /** `args`: as the call left them. */
  z.object({ ending: z.literal("returned"), value: valueSchema, args: z.array(valueSchema) }),
  z.object({ ending: z.literal("raised"), error: z.string() }),
  z.object({ ending: z.literal("endless") }),
]);
export type Answer = z.output<typeof answerSchema>;

/** Either a call that was seen, as the JSON of a `Call`, or the `call` of a trial together with its answer. */
export const sampleSchema = z.object({ call: z.string(), answer: answerSchema.optional() });
export type Sample = z.output<typeof sampleSchema>;

/** A call that was seen, to be made again with these arguments. */
interface Trial {
  /** As source text. */
  readonly call: string;
  readonly args: readonly Value[];
}

/** The global that a JavaScript function, once rewritten for `sampled`, reports its calls to. */
export type SamplerName = "__patchwardenSampler";

/** What such a function says of itself. */
export interface Sampled extends Pick<Call, "name" | "form"> {
  /** Whether a call to it counts as reaching the edit. */
  readonly edited: boolean;
  /** It has more inputs than its arguments. */
  readonly nested: boolean;
}

/** What the probes `covered` and `sampled` are to look at. */
export interface Sampling {
  /** For `covered`: the units that hung or took the runner down on the base, each with the time that it gets now. */
  readonly cutOffMs?: Readonly<Record<string, number>>;
  /** The first lines of the edited Python functions, by file. Absent: every call counts as reaching the edit. */
  readonly edited?: Readonly<Record<string, readonly number[]>>;
  /** By the JSON of the call that they vary. Absent: report the calls that are seen. */
  readonly trials?: Readonly<Record<string, readonly Trial[]>>;
  /** For one trial. The trials of one seen call get three times that. */
  readonly trialMs?: number;
}
