import { join } from "node:path";
import type { Toolchain } from "../../environment/environment.ts";
import { languageOf } from "../../syntax/parse.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { resultByExitCode } from "../interruptions.ts";
import type { ShimRequest } from "../protocol.ts";
import { shadowing } from "../pytest/rules.ts";
import { mergeRuns, type Suite, type TestResult, wholeFile } from "../runner.ts";
import { shimFolder } from "../task.ts";
import { Transcript } from "../transcript.ts";
import type { Workshop } from "../workshop.ts";

/** A script that does one of these leaves without the shim hearing of it. */
const leavesUnseen = /\b_exit\b|\bexec[lv]|reallyExit|removeAllListeners/;

/** One script as one test, judged by its exit code. `artifact` is a project file whose path the script is given. */
export function scriptSuite(script: string, artifact: string | undefined, workshop: Workshop): Suite {
  const { folder } = workshop.target;
  const toolchains = workshop.toolchains();
  return {
    name: "script",
    script,
    toolchains,
    environment: script.endsWith(".py") ? workshop.python().description : workshop.node().description,
    rules: {
      holdsTests: (path) => path === script,
      isSupport: () => false,
      reconfigures(change, patched, baseRun) {
        if (change.after && /(^|\/)(site|user)customize\b|\.(pth|start|pyc)$/.test(change.path))
          return "Python would load it before the script";
        return shadowing(change, patched.with([{ path: change.path, after: change.before }]), patched, baseRun);
      },
    },
    async run(files, { timeoutMs, patienceMs, survives, selection, watched, harness, probe }) {
      if (selection && !selection.files.includes(script)) return mergeRuns([]);
      const transcript = new Transcript(workshop.limits.outputBytes);
      const request: ShimRequest = { token: transcript.token, skip: [], watched, harness, probe };
      const shim = languageOf(script) && {
        input: JSON.stringify({ ...request, root: ".", file: script, copies: {} }),
        onReport: (line: string) => void transcript.take(line),
        readable: [shimFolder("pytest"), shimFolder("node-test"), shimFolder("javascript")],
      };
      const execution = await workshop.run(files, {
        command: [
          ...interpreterOf(script, files, workshop),
          join(folder, script),
          ...(artifact ? [join(folder, artifact)] : []),
        ],
        env: { PYTHONPATH: [folder, join(folder, "src"), ...searchPathOf(toolchains)].join(":") },
        ...shim,
        toolchains,
        timeoutMs: Math.min(timeoutMs, patienceMs),
      });
      const byExitCode = resultByExitCode(wholeFile(script, script, "test"), execution, workshop.limits);
      const result = shim ? vouchedFor(byExitCode, transcript, files.text(script)) : byExitCode;
      // What the script itself reads may well be the file under repair.
      const reads = transcript.findings.reads?.filter(({ by }) => by !== script);
      const cutShortBy = result.interruption && !survives(script) ? result : undefined;
      return mergeRuns([{ ...transcript.findings, reads, results: [result], executions: [execution], cutShortBy }]);
    },
  };
}

/** An exit code of 0 is a pass only where the script itself came to a good end. */
function vouchedFor(result: TestResult, { end }: Transcript, text: string): TestResult {
  const unheard = leavesUnseen.test(text) ? undefined : "the process ended before the script had finished";
  const failure = end ? end.failure : unheard;
  return result.outcome === "passed" && failure
    ? { ...result, outcome: "failed", message: `${failure}, yet the exit code was 0` }
    : result;
}

function interpreterOf(script: string, files: Snapshot, workshop: Workshop): string[] {
  if (languageOf(script) === "python") return [workshop.python().executable, join(shimFolder("pytest"), "script.py")];
  if (languageOf(script)) return [workshop.node().executable, "--require", join(shimFolder("node-test"), "script.cjs")];
  // Read here, so that the script need not be executable.
  const [, program, argument] = /^#!\s*(\S+)[ \t]*(.*)/.exec(files.text(script)) ?? [];
  return [program ?? "/bin/sh", ...(argument ? [argument.trim()] : [])];
}

function searchPathOf(toolchains: readonly Toolchain[]): string[] {
  return toolchains.flatMap(({ variables }) => variables.PYTHONPATH ?? []);
}
