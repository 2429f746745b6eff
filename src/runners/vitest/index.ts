import { callsGlobals, importsPackage } from "../javascript/files.ts";
import type { Framework } from "../javascript/framework.ts";
import { runnerFor } from "../javascript/suite.ts";
import type { Runner } from "../runner.ts";

export const vitest: Framework = {
  name: "vitest",
  packages: ["vitest"],
  dropped: {
    flags:
      /^(-[uw]|--(no-)?(run|watch|update|ui|open|coverage(\.enabled|\.all|\.thresholds\.100)?|typecheck(\.enabled)?|passWithNoTests|changed|color))$/,
    withValue: /^--(bail|reporters?|outputFile.*|shard|api.*|coverage\..+)$/,
  },
  settingsFiles: /^(vite(st)?([.-].+)?\.config(\..+)?|vitest\.(workspace|projects))\.\w+$/,
  manifestKeys: [],
  declaresTests: (text) => importsPackage(text, "vitest") || callsGlobals(text),
  isolatesFiles: (settings) => !/no-isolate|isolate["']?[\s:=]+false/.test(settings),
};

export const vitestRunner: Runner = runnerFor(vitest);
