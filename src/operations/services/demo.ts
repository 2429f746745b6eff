import { z } from "zod";
import { demoNames, playDemos } from "../demo.ts";
import type { Artifact } from "./artifacts.ts";
import { deliveryOf, runViewSchema } from "./run-view.ts";
import { defineService } from "./service.ts";

const sceneSchema = runViewSchema
  .pick({ verdict: true, outcome: true, cause: true, reasons: true, diff: true, sandbox: true, run_id: true })
  .extend({ demo: z.string(), title: z.string(), as_expected: z.boolean() });

export const runDemo = defineService({
  field: "demo",
  input: z.strictObject({ name: z.enum(demoNames).optional().describe("Default: all of them.") }),
  output: z.object({
    ok: z.boolean().describe("Whether each scene ended as it should."),
    scenes: z.array(sceneSchema),
  }),
  admit:
    ({ name }, { run, isNetworked }) =>
    async (context) => {
      const [scenes, artifacts]: [z.output<typeof sceneSchema>[], Artifact[]] = [[], []];
      const sandbox = run.sandbox ?? (isNetworked ? "auto" : undefined);
      for await (const { result, ...scene } of playDemos(name, { ...context, sandbox })) {
        const delivery = deliveryOf(result, {});
        scenes.push(sceneSchema.parse({ ...scene, ...delivery.result }));
        artifacts.push(...(delivery.artifacts ?? []));
      }
      return { result: { ok: scenes.every(({ as_expected }) => as_expected), scenes }, artifacts };
    },
});
