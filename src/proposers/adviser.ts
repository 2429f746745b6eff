import type { z } from "zod";
import type { Parsed } from "../support/json.ts";
import type { Call } from "./wire/model.ts";

/** Text that is not ours, and so is marked as data. */
export interface Exhibit {
  readonly name: string;
  readonly text: string;
}

export interface Consultation<T> {
  readonly task: string;
  readonly exhibits: readonly Exhibit[];
  readonly schema: z.ZodType<T>;
}

export type Advice<T> =
  | Parsed<T>
  /** No reply came, so there is nothing for the model to mend. */
  | { readonly problem: string; readonly isUnanswered: true };

/** A model, asked for something other than a patch. It sees the project as it does when it proposes. */
export interface Adviser {
  readonly provider: string;
  readonly model: string;
  /** Throws as `Model.ask` does. */
  consult<T>(consultation: Consultation<T>, call: Call): Promise<Advice<T>>;
}
