import { callsGlobals } from "../javascript/files.ts";
import { runnerFor } from "../javascript/suite.ts";
import type { Runner } from "../runner.ts";

export const mochaRunner: Runner = runnerFor({
  name: "mocha",
  packages: ["mocha"],
  aliases: ["_mocha", "ts-mocha"],
  dropped: {
    flags: /^(-[bpwcG]|--(no-)?(bail|parallel|watch|exit|colors?|growl|inspect(-brk)?))$/,
    withValue: /^(-[RjO]|--(reporter|reporter-options?|jobs))$/,
  },
  settingsFiles: /^(\.mocharc(\..+)?|mocha\.opts)$/,
  manifestKeys: ["mocha"],
  declaresTests: callsGlobals,
  isolatesFiles: () => false,
});
