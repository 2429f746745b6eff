import type { z } from "zod";
import type { Context } from "../operation.ts";
import type { SnippetRuntime } from "../snippet.ts";
import type { Artifact } from "./artifacts.ts";
import type { Grant } from "./grant.ts";

/** A run's folder, and where its sealed tests are if it had any. */
export interface MadeRun {
  readonly folder: string;
  readonly sealed?: string;
}

export interface Delivery<Result> {
  readonly result: Result;
  readonly artifacts?: readonly Artifact[];
  /** For a server that keeps the originals. */
  readonly runs?: readonly MadeRun[];
}

interface ServiceContext extends Context {
  readonly snippets: SnippetRuntime;
}

/** An operation as a server offers it: to a caller who is not its operator, and who may be a model. */
export interface Service<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  readonly input: Input;
  readonly output: Output;
  /** The field of a job's result that holds the output. */
  readonly field: string;
  /** Throws if the grant does not cover the request, and else gives the work. It starts nothing itself. */
  admit(input: z.output<Input>, grant: Grant): (context: ServiceContext) => Promise<Delivery<z.output<Output>>>;
}

export function defineService<Input extends z.ZodObject, Output extends z.ZodObject>(
  service: Service<Input, Output>,
): Service<Input, Output> {
  return service;
}
