import { extname, join } from "node:path";
import type { Toolchain } from "../../environment/environment.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { resultByExitCode } from "../interruptions.ts";
import { mergeRuns, type Suite, wholeFile } from "../runner.ts";
import type { Workshop } from "../workshop.ts";

/** One script as one test, judged by its exit code. `artifact` is a project file whose path the script is given. */
export function scriptSuite(script: string, artifact: string | undefined, workshop: Workshop): Suite {
  const { folder } = workshop.target;
  return {
    name: "script",
    environment: script.endsWith(".py") ? workshop.python().description : workshop.node().description,
    rules: {
      holdsTests: (path) => path === script,
      isSupport: () => false,
      reconfigures: ({ path, after }) =>
        after && /(^|\/)(site|user)customize\b|\.(pth|pyc)$/.test(path)
          ? "Python would load it before the script"
          : undefined,
    },
    async run(files, { timeoutMs, patienceMs, survives, selection }) {
      if (selection && !selection.files.includes(script)) return mergeRuns([]);
      const toolchains = [workshop.findPython() ?? [], workshop.node()].flat();
      const execution = await workshop.run(files, {
        command: [
          ...interpreterOf(script, files, workshop),
          join(folder, script),
          ...(artifact ? [join(folder, artifact)] : []),
        ],
        env: { PYTHONPATH: [folder, join(folder, "src"), ...searchPathOf(toolchains)].join(":") },
        toolchains,
        timeoutMs: Math.min(timeoutMs, patienceMs),
      });
      const result = resultByExitCode(wholeFile(script, script, "test"), execution, workshop.limits);
      const cutShortBy = result.interruption && !survives(script) ? result : undefined;
      return mergeRuns([{ results: [result], executions: [execution], cutShortBy }]);
    },
  };
}

function interpreterOf(script: string, files: Snapshot, workshop: Workshop): string[] {
  if (extname(script) === ".py") return [workshop.python().executable];
  if (/^\.[cm]?[jt]s$/.test(extname(script))) return [workshop.node().executable];
  // Read here, so that the script need not be executable.
  const [, program, argument] = /^#!\s*(\S+)[ \t]*(.*)/.exec(files.text(script)) ?? [];
  return [program ?? "/bin/sh", ...(argument ? [argument.trim()] : [])];
}

function searchPathOf(toolchains: readonly Toolchain[]): string[] {
  return toolchains.flatMap(({ variables }) => variables.PYTHONPATH ?? []);
}
