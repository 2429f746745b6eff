import { importsPackage, mayHoldTests } from "../javascript/files.ts";
import { runnerFor } from "../javascript/suite.ts";
import type { Runner } from "../runner.ts";
import { tapeEntryOf } from "./entry.ts";

export const tapeRunner: Runner = runnerFor({
  name: "tape",
  packages: ["tape"],
  dropped: { flags: /^--strict$/, withValue: /^$/ },
  settingsFiles: /^\.tapeignore$/,
  manifestKeys: [],
  declaresTests: (text) => importsPackage(text, "tape"),
  isolatesFiles: () => false,
  defaultArgs: (base) =>
    [...base.paths].filter((path) => mayHoldTests(path) && importsPackage(base.text(path), "tape")),
  entryOf: tapeEntryOf,
});
