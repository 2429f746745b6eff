import { importsPackage, mayHoldTests } from "../javascript/files.ts";
import type { Framework } from "../javascript/framework.ts";
import { runnerFor } from "../javascript/suite.ts";
import type { Runner } from "../runner.ts";
import { tapeEntryOf } from "./entry.ts";

export const tape: Framework = {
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
};

export const tapeRunner: Runner = runnerFor(tape);
