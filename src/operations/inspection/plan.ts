import { detectSuite, noTestsFound } from "../../runners/detect.ts";
import { Workshop } from "../../runners/workshop.ts";
import { defaultLimits } from "../../sandbox/open.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { SetupError } from "../../support/errors.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Target } from "../../target/target.ts";
import type { RunOptions } from "../options.ts";
import type { InspectResult, Risk } from "./result.ts";

interface Plan {
  readonly tests: Omit<NonNullable<InspectResult["tests"]>, "files"> | null;
  readonly testFiles: readonly string[];
  readonly risks: readonly Risk[];
}

/** A runner can start the project's code only through a sandbox, so with this one it cannot. */
const closedSandbox: Sandbox = {
  isolation: { sandbox: "none", version: null, filesystem: "none", network: "none", limits: [] },
  run: () => Promise.reject(new Error("An inspection runs nothing.")),
};

/** Asks the runners what they find, as a run would. */
export function planOf(target: Target, base: Snapshot, options: Pick<RunOptions, "runner" | "python">): Plan {
  const workshop = new Workshop({
    ...{ target, sandbox: closedSandbox, limits: defaultLimits, concealed: [], python: options.python },
    signal: new AbortController().signal,
  });
  try {
    const suite = detectSuite(base, workshop, options.runner);
    if (!suite) throw noTestsFound(target.name);
    return {
      tests: { runner: suite.name, environment: suite.environment, installs: target.origin !== undefined },
      testFiles: [...base.paths].filter((path) => suite.rules.holdsTests(path, () => base.text(path))),
      risks: (suite.unchecked ?? []).map((claim) => ({
        code: "weak_evidence",
        message: `A run would not prove: ${claim}`,
      })),
    };
  } catch (error) {
    if (!(error instanceof SetupError) || error.code === "usage_error") throw error;
    return { tests: null, testFiles: [], risks: [{ code: error.code, message: error.message }] };
  }
}
