import { type PlayedScene, playDemos } from "../../operations/demo.ts";
import type { Context } from "../../operations/operation.ts";
import { type Action, answer, attended } from "../action.ts";
import { paletteFor, print } from "../output.ts";
import { summaryOf } from "../summary.ts";

const palette = paletteFor(process.stdout);

export const demoAction: Action = async (name, { json }) => {
  const scenes: PlayedScene[] = [];
  const onScene = (title: string): void => (json ? undefined : print(palette.bold(`\n== ${title}`)));
  const onEvent: Context["onEvent"] = (event) => {
    if (event.type === "installing" && !json)
      print(`This machine has no pytest. Downloading to a cache: ${event.what}`);
  };
  await attended(true, async ({ signal }) => {
    for await (const scene of playDemos(name, { signal, onEvent, onScene, mayInstall: true })) {
      scenes.push(scene);
      // The demo's copy of the project is about to go, so there is nowhere to apply the patch.
      if (!json) print(summaryOf({ ...scene.result, root: null }, palette));
    }
  });
  const surprises = scenes.filter(({ as_expected }) => !as_expected).map(({ title }) => `Not as expected: ${title}`);
  return answer(
    { schema_version: "patchwarden-demo/v1", ok: surprises.length === 0, scenes },
    json,
    surprises.length === 0,
    ["", ...(surprises.length > 0 ? surprises : ["Every demo ended as it should."])],
  );
};
