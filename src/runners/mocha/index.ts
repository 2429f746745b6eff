import { callsGlobals } from "../javascript/files.ts";
import type { Framework } from "../javascript/framework.ts";
import { runnerFor } from "../javascript/suite.ts";
import type { Runner } from "../runner.ts";

export const mocha: Framework = {
  name: "mocha",
  packages: ["mocha"],
  aliases: ["_mocha", "ts-mocha"],
  dropped: {
    flags: /^(-[bpwcG]|--(no-)?(bail|parallel|watch|exit|colors?|growl|inspect(-brk)?))$/,
    withValue: /^(-[RjO]|--(reporter|reporter-options?|jobs))$/,
  },
  settingsFiles: /^(\.mocharc(\..+)?|mocha\.opts)$/,
  manifestKeys: ["mocha"],
  needsFiles: true,
  declaresTests: callsGlobals,
  isolatesFiles: () => false,
};

export const mochaRunner: Runner = runnerFor(mocha);
