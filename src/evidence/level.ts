import { z } from "zod";

/** How much a result has shown. `S` is for snippets and `P` for projects; each is weakest first. */
export const levelSchema = z.enum(["S1", "S2", "P1", "P2", "P3", "P4", "P5"]);
export type Level = z.infer<typeof levelSchema>;

export const levelMeanings: Readonly<Record<Level, string>> = {
  S1: "the snippet ran",
  S2: "the snippet failed a case, then passed the same case",
  P1: "the project was inspected",
  P2: "its dependencies were resolved",
  P3: "named tests ran",
  P4: "its documented demo ran as documented",
  P5: "a stated metric was reproduced within its tolerance",
};
