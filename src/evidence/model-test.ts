import { join } from "node:path";
import { z } from "zod";
import type { Reproduction } from "../referee/ruling.ts";
import type { Candidate } from "../search/candidate.ts";
import { sha256 } from "../support/digest.ts";
import type { Findings } from "./record.ts";

/** The reproduction test, where a model wrote it. */
export const modelTestSchema = z.object({
  written_by: z.literal("model"),
  provider: z.string(),
  model: z.string(),
  /** Its place in the project. */
  path: z.string(),
  /** Its place in the run's folder. */
  file: z.string(),
  sha256: z.string(),
  reason: z.string(),
  /** Those that fail on the base. */
  tests: z.array(z.string()),
});

export function fileOfModelTest(path: string): string {
  return join("reproduction", path);
}

export function modelTestOf({ modelTest, referee }: Findings): z.output<typeof modelTestSchema> | null {
  if (!modelTest) return null;
  const { provider, model, path, content, reason } = modelTest;
  const tests = referee?.targets.filter(({ file }) => file === path).map(({ id }) => id) ?? [];
  return {
    written_by: "model",
    provider,
    model,
    path,
    file: fileOfModelTest(path),
    sha256: sha256(content),
    reason,
    tests,
  };
}

/** To the referee, the model's test is one of the base's. A reader must not take it for that. */
export function reproductionsOf(
  { ruling }: Candidate,
  { modelTest, referee }: Findings,
): { test: string; origin: Reproduction["origin"] | "model" }[] {
  const isModels = ({ test, origin }: Reproduction): boolean =>
    modelTest !== undefined && origin === "base" && referee?.baseline.inventory.get(test)?.file === modelTest.path;
  return ruling.reproductions.map((one) => (isModels(one) ? { ...one, origin: "model" } : one));
}
