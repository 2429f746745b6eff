import { z } from "zod";
import { demoNames, playDemos } from "../demo.ts";
import { showReceipt } from "../receipt.ts";
import { deliveryOf } from "./delivery.ts";
import { runViewSchema } from "./run-view.ts";
import { type Delivery, defineService } from "./service.ts";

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
      const played: Delivery<z.output<typeof sceneSchema>>[] = [];
      const sandbox = run.sandbox ?? (isNetworked ? "auto" : undefined);
      for await (const { result, ...scene } of playDemos(name, { ...context, sandbox })) {
        // A scene brings its own sealed tests, and they are kept as close as an operator's.
        const delivery = deliveryOf(result, (await showReceipt({ dir: result.out })).replay);
        played.push({ ...delivery, result: sceneSchema.parse({ ...scene, ...delivery.result }) });
      }
      const scenes = played.map(({ result }) => result);
      return {
        result: { ok: scenes.every(({ as_expected }) => as_expected), scenes },
        artifacts: played.flatMap(({ artifacts = [] }) => artifacts),
        runs: played.flatMap(({ runs = [] }) => runs),
      };
    },
});
